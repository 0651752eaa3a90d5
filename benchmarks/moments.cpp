// Mean, variance, minimum and maximum of 32 float columns in memory.

#include "support/harness.hpp"

#include <sinter/sinter.hpp>

#include <atomic>
#include <thread>

namespace {

namespace sn = sinter;

constexpr auto floats = sn::numbered_group<float, "f{}", 32>();
constexpr auto definition = sn::pipeline(sn::each(
    floats, [](auto x) { return sn::keep(sn::mean(x), sn::var(x), sn::min(x), sn::max(x)); }));
struct features : decltype(definition) {};

template <class... X>
double checksum(sn::fitted<features> const& fitted, sn::column_group<X...> /*group*/) {
  return ((fitted.value(sn::mean(X{})) + fitted.value(sn::var(X{})) + fitted.value(sn::max(X{})) -
           fitted.value(sn::min(X{}))) +
          ...);
}

/// The floor: every core reads its share of the data and does nothing with it.
std::uint32_t only_read(std::vector<std::vector<float>> const& columns) {
  using words = xsimd::batch<std::uint32_t>;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::uint32_t> all = 0;
  auto const read = [&] {
    words seen(0U);
    for (std::size_t i = next++; i < columns.size(); i = next++) {
      auto const* const data = reinterpret_cast<std::uint32_t const*>(columns[i].data());
      for (std::size_t at = 0; at + words::size <= columns[i].size(); at += words::size) {
        seen = seen | words::load_unaligned(data + at);
      }
    }
    all |= seen.get(0);
  };
  {
    std::vector<std::jthread> threads(std::thread::hardware_concurrency() - 1);
    for (auto& thread : threads) thread = std::jthread(read);
    read();
  }
  return all;
}

}  // namespace

int main(int argc, char** argv) {
  auto const data = bench::read_columns<float>(bench::start(argc, argv), "float", floats.size());
  auto const source = sn::columns(floats = data);
  bench::time_once(
      "sinter", [&] { return sn::fit(features{}, source); },
      [](auto const& fitted) { return checksum(fitted, floats); });
  bench::time_once("only reading", [&] { return only_read(data); }, [](auto bits) { return bits; });
  bench::run_all();
}
