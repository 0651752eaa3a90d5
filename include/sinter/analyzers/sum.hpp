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
    // Narrow values cannot overflow 64 bits in a batch of fewer than 2^31.
    std::conditional_t<sizeof(T) == 8, __int128_t, std::int64_t> part = 0;
    for (T const value : batch) part += value;
    state.total += part;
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

  static void add(State& total, std::span<T const> batch) {
    using doubles = detail::simd<double>;
    doubles even = 0.0;
    doubles odd = 0.0;
    std::size_t i = 0;
    for (; i + 2 * doubles::size <= batch.size(); i += 2 * doubles::size) {
      even += detail::load_as<double>(&batch[i]);
      odd += detail::load_as<double>(&batch[i + doubles::size]);
    }
    double part = xsimd::hadd(even + odd);
    for (; i < batch.size(); ++i) part += batch[i];
    total += part;
  }
  static void merge(State& into, State const& from) { into += from; }
  static double extract(State const& total) { return total; }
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
