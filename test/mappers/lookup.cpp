#include <support/tables.hpp>

#include <sinter/mappers/farmhash.hpp>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using support::to_vector;
using ids = std::vector<std::optional<std::int32_t>>;

constexpr auto word = sn::column<"word", std::optional<std::string_view>>;
constexpr auto code = sn::column<"code", std::int32_t>;

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (std::optional<std::string>, word), (std::int32_t, code));
};

TEST_CASE("unknown tokens get the default, or a bucket after the vocabulary") {
  constexpr auto features = sn::pipeline(
      sn::output<"plain">(sn::compute_and_apply_vocabulary(word)),
      sn::output<"top">(sn::compute_and_apply_vocabulary<{.top_k = 1, .default_value = 9}>(
          sn::fill_missing(word, "b"_k))),
      sn::output<"approximate">(
          sn::apply_vocabulary(word, sn::approximate_vocabulary<{.top_k = 1}>(word))),
      sn::output<"farm">(
          sn::compute_and_apply_vocabulary<{.num_oov_buckets = 11, .hash = sn::hash::farmhash}>(
              word)),
      sn::output<"xxh3">(sn::apply_vocabulary<{.num_oov_buckets = 1000, .hash = sn::hash::xxh3}>(
          word, sn::vocabulary(word))),
      sn::output<"code">(
          sn::compute_and_apply_vocabulary<{.num_oov_buckets = 1000, .hash = sn::hash::xxh3}>(
              code)));
  auto const fitted =
      sn::fit(features, std::vector<record>{{"a", 5}, {"b", 5}, {"a", 5}, {{}, 5}, {{}, 5}});
  std::vector<record> const rows{{"a", 5},   {"b", -12}, {{}, 5},
                                 {"Car", 5}, {"Bus", 5}, {"Tree", 5}};
  auto const table = support::transform_both_ways(fitted, rows);

  CHECK(to_vector(sn::get<"plain">(table)) == ids{0, 1, {}, -1, -1, -1});
  CHECK(to_vector(sn::get<"top">(table)) == std::vector{9, 0, 0, 9, 9, 9});
  CHECK(to_vector(sn::get<"approximate">(table)) == ids{0, -1, {}, -1, -1, -1});
  // TensorFlow's hashes of the three words, modulo 11, are 8, 4 and 5.
  CHECK(to_vector(sn::get<"farm">(table)) == ids{0, 1, {}, 2 + 8, 2 + 4, 2 + 5});
  // From Python's xxhash package, modulo 1000. An integer is hashed as the text "-12".
  CHECK(to_vector(sn::get<"xxh3">(table)) == ids{0, 1, {}, 2 + 702, 2 + 656, 2 + 399});
  CHECK(to_vector(sn::get<"code">(table)) == std::vector{0, 1 + 772, 0, 0, 0, 0});
}

}  // namespace
