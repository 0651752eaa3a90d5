// The examples of docs/formats.md. The Parquet part is built if CMake has Python_EXECUTABLE.

#include <sinter/io/arrow.hpp>
#include <sinter/io/tfrecord.hpp>
#include <sinter/sinter.hpp>
#include <sinter/stream.hpp>
#include <sinter/stream/sources/tfrecords.hpp>

#if defined(WITH_PARQUET)
#include <sinter/io/parquet.hpp>
#endif

#include <cstdio>
#include <vector>

namespace sn = sinter;
namespace st = sinter::stream;

inline constexpr auto fare = sn::column<"fare", float>;
inline constexpr auto stops = sn::column<"stops", sn::list<std::int64_t>>;
inline constexpr auto features =
    sn::pipeline(sn::output<"fare">(sn::scale_to_z_score(fare)), sn::output<"stops">(stops));

int main() {
  std::vector<float> const fares{4, 8, 12};
  std::vector<std::vector<std::int64_t>> const routes{{1, 2}, {}, {3}};
  auto const trips = sn::columns(fare = fares, stops = routes);
  auto const fitted = sn::fit(features, trips);

  ArrowArrayStream stream;
  sn::to_arrow(fitted.transform(trips), &stream);  // for any consumer
  auto const batches = sn::from_arrow(&stream);    // from any producer
  std::printf("%zu rows\n", fitted.transform(batches).size());

#if defined(WITH_PARQUET)
  fitted.transform(trips, sn::to_parquet("trips.parquet"));
  auto const [highest] = sn::analyze(sn::from_parquet("trips.parquet"), sn::max(fare));
  std::printf("%g\n", highest);
#endif

  fitted.transform(trips, sn::to_tfrecord("trips.tfrecord.gz"));
  auto const again = sn::fit(features, sn::tfrecord("trips.tfrecord.gz"));
  std::printf("%g\n", again.value(sn::mean(fare)));

  auto const input = st::tfrecords("trips.tfrecord.gz") | st::shuffle(1000) | st::batch(256) |
                     st::parse_examples(fare, stops);
  for (auto const& batch : input) {
    std::span<float const> const scaled = sn::get<"fare">(batch);
    std::printf("%zu fares\n", scaled.size());
  }
}
