#include <support/mixed.hpp>

#include <sys/wait.h>

#include <csignal>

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
  for (std::size_t at = 0; at < good.size(); ++at) {
    std::string changed = good;
    int accepted = 0;
    for (int step = 1; step < 256; ++step) {
      changed[at] = static_cast<char>(good[at] + step);
      accepted += sn::try_load_bytes(features{}, changed).has_value() ? 1 : 0;
    }
    REQUIRE(accepted == 0);
  }
  CHECK(failure(good + '\n') == "f: the file is corrupted: it is too long");
  CHECK(failure("age,job\n39,Sales\n") == "f: not a sinter file");
  CHECK(failure(std::string(good).replace(8, 1, "\x03")) ==
        "f: the file has format version 3, and this build reads up to version 2");
  CHECK(sn::try_load(features{}, "/no/such/file").error() ==
        "/no/such/file: cannot open: No such file or directory");
}

TEST_CASE("a length past a limit, or past the end of the file, is refused") {
  std::string const good = sn::fit(features{}, rows(500)).to_bytes();
  CHECK(sn::try_load_bytes(features{}, good, {.saved_bytes = good.size()}).has_value());
  CHECK(sn::try_load_bytes(features{}, good, {.saved_bytes = 100}).error() ==
        "the file is longer than 100 bytes; raise limits::saved_bytes");
  std::string const message = sn::try_load_bytes(features{}, good, {.saved_length = 100}).error();
  CHECK(message.starts_with("the file has a list or string longer than 100 at vocabulary"));

  // With a right checksum, so that each length is reached. Allocating one would throw or abort.
  std::string const small = sn::fit(features{}, rows(3)).to_bytes();
  std::string const payload = small.substr(20, small.size() - 28);
  std::size_t refused = 0;
  for (std::size_t at = 0; at + 8 <= payload.size(); ++at) {
    std::string changed = payload;
    changed.replace(at, 8, std::string("\0\0\0\0\0\0\0\x10", 8));
    std::string const sealed = sn::detail::sealed_bytes(sn::detail::fitted_format, changed);
    refused +=
        sn::try_load_bytes(features{}, sealed, {.saved_length = ~0ULL}).has_value() ? 0U : 1U;
  }
  CHECK(refused > payload.size() / 4);
}

TEST_CASE("killing the process during a save leaves the old file or the new one") {
  support::scratch_folder const folder;
  auto const small = sn::fit(features{}, rows(3));
  auto const large = sn::fit(features{}, rows(3000));
  std::string const path = folder.path("model");
  small.save(path);

  for (unsigned round = 0; round < 30; ++round) {
    pid_t const child = ::fork();
    REQUIRE(child >= 0);
    while (child == 0) {  // NOLINT(bugprone-infinite-loop): until it is killed
      large.save(path);
      small.save(path);
    }
    ::usleep(300 * round);
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);
    std::string const digest = sn::load(features{}, path).digest();
    REQUIRE((digest == small.digest() || digest == large.digest()));
  }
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
