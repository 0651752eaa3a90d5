#include <support/awkward.hpp>

#include <sinter/cache.hpp>
#include <sinter/io/arrow.hpp>
#include <sinter/io/csv.hpp>
#include <sinter/io/csv_writer.hpp>
#include <sinter/io/npy.hpp>
#include <sinter/io/tfrecord.hpp>
#include <sinter/stream.hpp>

#include <cstring>
#include <string>
#include <vector>

namespace {

using namespace support::awkward;
namespace st = sinter::stream;
using support::bytes_of;
using fitted_features = sn::fitted<features>;

sn::csv_source csv_of(std::vector<record> const& data, std::string const& path) {
  sn::write(as_table(data), sn::to_csv<sn::csv_text::verbatim>(path));
  return sn::csv(path);
}

void check_every_way(fitted_features const& fitted, std::vector<record> const& data) {
  support::scratch_folder const folder;
  auto const table = support::transform_both_ways(fitted, data);
  auto const is_same = [expected = bytes_of(table)](auto const& other) {
    return bytes_of(other) == expected;
  };

  CHECK(is_same(fitted.transform(csv_of(data, folder.path("new.csv")), {.threads = 3})));
  CHECK(is_same(sn::try_load_bytes(features{}, fitted.to_bytes())->transform(data)));

  ArrowArrayStream batches;
  sn::to_arrow(as_table(data), &batches);
  CHECK(is_same(fitted.transform(sn::from_arrow(&batches))));

  sn::write(as_table(data), sn::to_tfrecord(folder.path("new.tfrecord")));
  CHECK(is_same(fitted.transform(sn::tfrecord(folder.path("new.tfrecord")))));

  auto const stream = st::rows(sn::csv(folder.path("new.csv")), features{});
  CHECK(is_same(fitted.transform(sn::new_rows(stream))));
  CHECK(is_same(*(stream | st::batch(1'000'000) | st::transform(fitted, sn::new_rows)).begin()));

  std::vector<float> matrix(data.size() * 19);
  auto const shape = sn::stack<float>(fitted, data, matrix, sn::allow_unknown_ids);
  CHECK(shape.columns == 19);
  fitted.transform(data, sn::to_npy<float>(folder.path("new.npy")));
  std::string const file = support::read_file(folder.path("new.npy"));
  std::vector<float> written(matrix.size());
  std::memcpy(written.data(), file.data() + file.size() - 4 * matrix.size(), 4 * matrix.size());
  CHECK(std::ranges::equal(matrix, written, support::identical<float, float>));
}

TEST_CASE("every way in gives new rows the same outputs") {
  support::scratch_folder const folder;
  for (unsigned seed = 0; seed < 4; ++seed) {
    CAPTURE(seed);
    std::vector<record> const training = rows(seed == 0 ? 20'000 : 300 * seed, seed);
    std::vector<record> const later = rows(seed == 1 ? 17'000 : 700, 100 + seed);
    check_every_way(seed % 2 == 0 ? sn::fit(features{}, training)
                                  : sn::fit(features{}, csv_of(training, folder.path("old.csv"))),
                    later);
  }
}

TEST_CASE("NaN in an optional column is missing") {
  std::vector<record> data = rows(3, 1);
  data[0].gaps = 1;
  data[1].gaps = 9;
  data[2].gaps = NAN;
  auto const fitted = sn::fit(features{}, data);
  auto const table = support::transform_both_ways(fitted, data);
  CHECK(sn::get<"gap_bucket">(table)[2] == 9);
  CHECK(!sn::get<"gaps">(table)[2].has_value());
  CHECK(!sn::get<"positive">(table)[2].has_value());
}

/// Unquoted, so that the reader drops the padding.
std::string as_padded_csv(std::vector<record> const& data) {
  std::string text = "gaps,ties,extreme,constant,count,shop,note,time,label\n";
  for (record const& each : data) {
    text += "1," + std::to_string(each.ties) + ",1,1,1, " + each.shop + " ,a,1970-01-0" +
            std::to_string(1 + each.shop.size() % 2) + (each.label ? ",1\n" : ",0\n");
  }
  return text;
}

TEST_CASE("what was fitted through a reader that trims takes padded text from anywhere") {
  support::scratch_folder const folder;
  std::vector<record> const clean = rows(2000, 5, false);
  std::vector<record> const later = rows(500, 6, false);
  std::vector<record> padded = later;
  for (record& each : padded) each.shop = ' ' + each.shop + "\t ";
  std::string const path = folder.write("padded.csv", as_padded_csv(clean));
  auto const takes_padding = [&](fitted_features const& fitted) {
    return bytes_of(support::transform_both_ways(fitted, padded)) ==
           bytes_of(fitted.transform(later));
  };

  auto const source = sn::csv(path);
  CHECK(takes_padding(*sn::try_load_bytes(features{}, sn::fit(features{}, source).to_bytes())));
  CHECK(takes_padding(sn::fit_transform(features{}, source).first));
  CHECK(takes_padding(sn::fit(features{}, st::rows(source, features{}))));
  for (int run = 0; run < 2; ++run)
    CHECK(takes_padding(sn::fit_cached(features{}, source, folder.path("cache")).fitted));
  CHECK(!takes_padding(sn::fit(features{}, clean)));

  constexpr auto hashed = sn::select<"hashed">(features{});
  auto const stateless = sn::fit(hashed, source);
  CHECK(bytes_of(stateless.transform(padded)) == bytes_of(stateless.transform(later)));
}

TEST_CASE("padding that a file quotes is part of its token") {
  support::scratch_folder const folder;
  constexpr auto ids = sn::pipeline(sn::output<"id">(sn::compute_and_apply_vocabulary(shop)));
  auto const fitted = sn::fit(ids, sn::csv(folder.write("a.csv", "shop\nWD \nWD\n\"WD \"\n")));
  CHECK(sn::get<"id">(fitted(sn::row(shop = "WD"))) == 0);
  CHECK(sn::get<"id">(fitted(sn::row(shop = "WD "))) == 1);
  CHECK(sn::get<"id">(fitted(sn::row(shop = " WD"))) == 0);
}

TEST_CASE("a matrix without names is not made in another order than the file's") {
  support::scratch_folder const folder;
  constexpr auto a = sn::output<"a">(ties);
  constexpr auto b = sn::output<"b">(constant);
  std::vector<record> const data = rows(3, 1);
  std::string const bytes = sn::fit(sn::pipeline(a, b), data).to_bytes();
  auto const swapped = *sn::try_load_bytes(sn::pipeline(b, a), bytes);
  CHECK(swapped.to_bytes() == bytes);

  float matrix[6];
  auto const table = swapped.transform(data);
  auto const is_refused = [](auto const& action) {
    return support::error_of(action).find("in another order than the file") != std::string::npos;
  };
  CHECK(is_refused([&] { sn::stack<float>(swapped, data, matrix); }));
  CHECK(is_refused([&] { sn::stack<float>(swapped, table, matrix); }));
  CHECK(is_refused([&] {
    sn::stack<float>(swapped.broadcast(sn::row(ties = 1.0F)), sn::row(constant = 2.0F), matrix);
  }));
  CHECK(is_refused([&] { swapped.transform(data, sn::to_npy<float>(folder.path("m"))); }));
  CHECK(is_refused([&] { sn::write(table, sn::to_csv(folder.path("m"), {.header = false})); }));
  CHECK(folder.entries() == 0);

  sn::stack<float, "a", "b">(swapped, data, matrix);
  CHECK(matrix[1] == 0.3F);
  sn::write(table, sn::to_csv(folder.path("m")));
  CHECK(support::read_file(folder.path("m")).starts_with("b,a\n"));
}

}  // namespace
