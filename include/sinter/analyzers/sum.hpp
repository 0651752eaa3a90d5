#pragma once

#include <sinter/analyzers/moments.hpp>

#include <limits>

namespace sinter {
namespace combiners {

/// Integers are summed exactly in 128 bits, so only a total that does not fit is an overflow.
template <class T>
struct sum {
  using total_type =
      std::conditional_t<std::is_unsigned_v<T> && integer<T>, std::uint64_t, std::int64_t>;
  static constexpr std::string_view name = "sum";
  static constexpr int version = 1;

  struct State {
    __int128_t total = 0;

    void write(byte_writer& out) const { out(std::bit_cast<std::array<std::uint64_t, 2>>(total)); }
    void read(byte_reader& in) {
      std::array<std::uint64_t, 2> halves{};
      in(halves);
      total = std::bit_cast<__int128_t>(halves);
    }
  };

  static void add(State& state, std::span<T const> batch) {
    // Halves of 32 bits cannot overflow 64 in a batch of fewer than 2^31, and they vectorise.
    std::int64_t low = 0;
    std::int64_t high = 0;
    auto const add_one = [&](T value) {
      if constexpr (sizeof(T) == 8) {
        low += static_cast<std::uint32_t>(value);
        high += static_cast<std::int64_t>(value >> 32U);
      } else {
        low += value;
      }
    };
    constexpr std::size_t step = 512 / sizeof(T);
    for (; batch.size() >= step; batch = batch.subspan(step)) {
      detail::prefetch_beyond<step * sizeof(T)>(batch.data());
      for (std::size_t i = 0; i < step; ++i) add_one(batch[i]);
    }
    for (T const value : batch) add_one(value);
    state.total += __int128_t{high} * (std::int64_t{1} << 32U) + low;
  }
  static void merge(State& into, State const& from) { into.total += from.total; }
  static total_type extract(State const& state) {
    if (state.total < std::numeric_limits<total_type>::min() ||
        state.total > std::numeric_limits<total_type>::max()) {
      fail<undefined_statistic>({"the total overflows ", name_of(element_type_of<total_type>)});
    }
    return static_cast<total_type>(state.total);
  }
};

template <real T>
struct sum<T> {
  using State = double;
  static constexpr std::string_view name = "sum";
  static constexpr int version = 1;
  static constexpr bool skips_nan = true;

  static std::size_t add(State& total, std::span<T const> batch) {
    double const part = sum_of(batch);
    if (!std::isnan(part)) {
      total += part;
      return batch.size();
    }
    return detail::without_nans(batch,
                                [&](std::span<T const> numbers) { total += sum_of(numbers); });
  }
  static void merge(State& into, State const& from) { into += from; }
  static double extract(State const& total) { return total; }

 private:
  static double sum_of(std::span<T const> batch) {
    using doubles = detail::simd<double>;
    constexpr std::size_t step = 4 * doubles::size;
    doubles sums[4] = {0.0, 0.0, 0.0, 0.0};
    for (; batch.size() >= step; batch = batch.subspan(step)) {
      detail::prefetch_beyond<step * sizeof(T)>(batch.data());
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i)
        sums[i] += detail::load_as<double>(&batch[i * doubles::size]);
    }
    double part = xsimd::hadd((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (T const value : batch) part += value;
    return part;
  }
};

}  // namespace combiners

/// A double for floats, and an int64 or uint64 for integers and conditions. 0 if there are no
/// values.
template <statistic_options Options = statistic_options{}, class X>
constexpr auto sum(X /*x*/) {
  return detail::scoped<"sum", detail::statistic_of<combiners::sum>,
                        detail::whole_scope<Options.elementwise>, X>{};
}

}  // namespace sinter
