#include <support/mixed.hpp>

namespace {

using namespace support::mixed;

TEST_CASE("a file of format version 1 loads, whichever compiler and processor wrote it") {
  auto const loaded = sn::load(features{}, SINTER_TEST_DIR "/runtime/version-1.sinter");
  std::vector<record> const data = rows(120);
  auto const [fitted, expected] = sn::fit_transform(features{}, data);
  auto const table = loaded.transform(data);

  CHECK(support::to_vector(sn::get<"bucket">(table)) ==
        support::to_vector(sn::get<"bucket">(expected)));
  CHECK(support::to_vector(sn::get<"city">(table)) ==
        support::to_vector(sn::get<"city">(expected)));
  CHECK(support::to_vector(sn::get<"common">(table)) ==
        support::to_vector(sn::get<"common">(expected)));
  for (std::size_t row = 0; row < data.size(); ++row) {
    CHECK(sn::get<"price">(table)[row] == doctest::Approx(sn::get<"price">(expected)[row]));
    CHECK(sn::get<"visits">(table)[row] == doctest::Approx(sn::get<"visits">(expected)[row]));
  }
  CHECK(loaded.value(sn::sum(price)) == fitted.value(sn::sum(price)));
}

TEST_CASE("a saved file gives the same bits, under any plan, and saves again to the same bytes") {
  support::scratch_folder const folder;
  std::vector<record> const data = rows(500);
  auto const [fitted, table] = sn::fit_transform(features{}, data);
  fitted.save(folder.path("first"));

  auto const loaded = sn::load(features{}, folder.path("first"));
  CHECK((support::bytes_of(loaded.transform(data)) == support::bytes_of(table)));
  loaded.save(folder.path("second"));
  CHECK((support::read_file(folder.path("first")) == support::read_file(folder.path("second"))));
  CHECK(sn::load(sn::plan(features{}, sn::passes::none), folder.path("first"))
            .value(sn::var(log_price)) == fitted.value(sn::var(log_price)));
}

TEST_CASE("every truncation and every changed byte is refused") {
  support::scratch_folder const folder;
  sn::fit(features{}, rows(3)).save(folder.path("good"));
  std::string const good = support::read_file(folder.path("good"));
  auto const failure = [&](std::string_view bytes) {
    return folder.error_of(
        [&] { static_cast<void>(sn::load(features{}, folder.write("f", bytes))); });
  };

  for (std::size_t at = 0; at < good.size(); ++at) {
    REQUIRE(failure(good.substr(0, at)) == "f: the file is truncated");
    std::string changed = good;
    changed[at] = static_cast<char>(changed[at] ^ (1 << at % 8));
    REQUIRE(failure(changed).starts_with(at < 20 ? "f: " : "f: the file is corrupted"));
  }
  CHECK(failure(good + '\n') == "f: the file is corrupted: it is too long");
  CHECK(failure("age,job\n39,Sales\n") == "f: not a sinter file");
  CHECK(failure(std::string(good).replace(8, 1, "\x02")) ==
        "f: the file has format version 2, and this build reads version 1");
  CHECK(sn::try_load(features{}, "/no/such/file").error() ==
        "/no/such/file: cannot open: No such file or directory");
}

TEST_CASE("a file from another definition is refused, naming the output") {
  static constexpr auto twice = [](float value) { return 2 * value; };
  constexpr auto first =
      sn::output<"first">(sn::apply<"twice">(twice, price) - sn::mean(price) + 1_k);
  constexpr auto second = sn::output<"second">(price);
  support::scratch_folder const folder;
  sn::fit(sn::pipeline(first, second), rows(3)).save(folder.path("f"));
  auto const failure = [&](auto... items) {
    return folder.error_of(
        [&] { static_cast<void>(sn::load(sn::pipeline(items...), folder.path("f"))); });
  };

  std::string const differs = "f: output 'first' was fitted with a different definition";
  CHECK(failure(second, first) == "no error");
  CHECK(failure(sn::output<"first">(sn::apply<"twice">(twice, price) - sn::mean(price) + 2_k),
                second) == differs);
  CHECK(failure(sn::output<"first">(sn::apply<"twice", 2>(twice, price) - sn::mean(price) + 1_k),
                second) == differs);
  CHECK(failure(sn::output<"first">(sn::apply<"twice">(twice, price) - sn::var(price) + 1_k),
                second) == differs);
  CHECK(failure(first, second, sn::output<"third">(price)) == "f: the file has no output 'third'");
  CHECK(failure(first, second, sn::keep(sn::max(price))) == "f: the file has no max(price)");
  CHECK(failure(first) ==
        "f: the file has an output 'second' that this pipeline lacks; use select to serve only "
        "some outputs");
}

template <class... X>
constexpr bool all_differ(X... /*expressions*/) {
  constexpr sn::fingerprint hashes[] = {X::record.hash...};
  return sn::detail::find_repeat(hashes, sizeof...(X)) < 0;
}

TEST_CASE("names, types, options and operand order are all in the fingerprint") {
  static_assert(all_differ(price, sn::column<"Price", float>, sn::column<"price", double>,
                           sn::column<"price", std::optional<float>>, sn::param<"price", float>,
                           price - log_price, log_price - price, sn::cast<int>(price),
                           sn::cast<long>(price)));
  static_assert(
      all_differ(sn::bucketize<{.buckets = 4}>(price), sn::bucketize<{.buckets = 5}>(price),
                 sn::bucketize<{.buckets = 4, .epsilon = 0.1}>(price), sn::scale_to_0_1(price),
                 sn::scale_by_min_max<{.output_max = 2}>(price)));
  CHECK(all_differ(
      sn::compute_and_apply_vocabulary(city), sn::compute_and_apply_vocabulary<{.top_k = 3}>(city),
      sn::compute_and_apply_vocabulary<{.frequency_threshold = 3}>(city),
      sn::compute_and_apply_vocabulary<{.default_value = 3}>(city),
      sn::compute_and_apply_vocabulary<{.num_oov_buckets = 3, .hash = sn::hash::xxh3}>(city)));
}

}  // namespace
