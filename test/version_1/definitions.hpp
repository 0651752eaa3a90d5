#pragma once

#include <sinter/analyzers/pca.hpp>
#include <sinter/mappers/farmhash.hpp>
#include <sinter/mappers/gaussian.hpp>
#include <sinter/mappers/siphash.hpp>
#include <sinter/sinter.hpp>

#include <boost/hana/define_struct.hpp>

// The pipelines of the files in files/. Changing one changes its fingerprints, so add a new one.

namespace version_1 {

namespace sn = sinter;
using namespace sn::literals;

inline constexpr auto price = sn::column<"price", float>;
inline constexpr auto nearly = sn::column<"nearly", double>;
inline constexpr auto nearly_float = sn::column<"nearly_float", float>;
inline constexpr auto rain = sn::column<"rain", float>;
inline constexpr auto tenths = sn::column<"tenths", double>;
inline constexpr auto tenths_float = sn::column<"tenths_float", float>;
inline constexpr auto huge = sn::column<"huge", float>;
inline constexpr auto vast = sn::column<"vast", double>;
inline constexpr auto serial = sn::column<"serial", std::int64_t>;
inline constexpr auto ticket = sn::column<"ticket", std::optional<std::int64_t>>;
inline constexpr auto gain = sn::column<"gain", std::optional<float>>;
inline constexpr auto visits = sn::column<"visits", std::int32_t>;
inline constexpr auto share = sn::column<"share", double>;
inline constexpr auto bought = sn::column<"bought", bool>;
inline constexpr auto shop = sn::column<"shop", std::string_view>;
inline constexpr auto message = sn::column<"message", std::string_view>;
inline constexpr auto photo = sn::column<"photo", sn::vec<float>>;
inline constexpr auto rooms = sn::column<"rooms", sn::list<float>>;
inline constexpr auto time = sn::column<"time", std::chrono::sys_seconds>;
inline constexpr auto tax = sn::param<"tax", double>;
inline constexpr auto known_shops = sn::param<"known_shops", std::vector<std::string>>;

inline constexpr auto weighted = sn::weights(share);

struct root_mean_square {
  static constexpr std::string_view name = "root_mean_square";
  static constexpr int version = 2;

  struct State {
    BOOST_HANA_DEFINE_STRUCT(State, (double, squares), (double, count));
  };

  static void add(State& state, std::span<double const> batch) {
    for (double const value : batch) merge(state, {value * value, 1});
  }
  static void merge(State& into, State const& from) {
    into.squares += from.squares;
    into.count += from.count;
  }
  static double extract(State const& state) { return std::sqrt(state.squares / state.count); }
};

inline constexpr auto scaled = sn::pipeline(
    sn::output<"z_nearly">(sn::scale_to_z_score(nearly)),
    sn::output<"z_nearly_float">(sn::scale_to_z_score(nearly_float)),
    sn::output<"z_huge">(sn::scale_to_z_score(huge)),
    sn::output<"z_vast">(sn::scale_to_z_score(vast)),
    sn::output<"z_serial">(sn::scale_to_z_score(serial)),
    sn::output<"z_weighted">(sn::scale_to_z_score(price, weighted)),
    sn::output<"z_rooms">(sn::scale_to_z_score(rooms)),
    sn::output<"z_photo">(sn::scale_to_z_score<{.elementwise = true}>(photo)),
    sn::output<"robust_nearly">(sn::scale_robust(nearly)),
    sn::output<"robust_rain">(sn::scale_robust(rain)),
    sn::output<"robust_huge">(sn::scale_robust(huge)),
    sn::output<"robust_serial">(sn::scale_robust(serial)),
    sn::output<"unit_nearly">(sn::scale_to_0_1(nearly)),
    sn::output<"unit_serial">(sn::scale_to_0_1(serial)),
    sn::output<"range_huge">(sn::scale_by_min_max<{.output_min = -1, .output_max = 3}>(huge)),
    sn::output<"gaussian_price">(sn::scale_to_gaussian(price)),
    sn::output<"gaussian_nearly">(sn::scale_to_gaussian(nearly)),
    sn::output<"z_by_shop">(sn::scale_to_z_score_per_key(price, shop)),
    sn::output<"z_nearly_by_shop">(sn::scale_to_z_score_per_key(nearly, shop, weighted)),
    sn::output<"z_photo_by_visits">(
        sn::scale_to_z_score_per_key<{.elementwise = true}>(photo, visits)),
    sn::output<"robust_by_shop">(sn::scale_robust_per_key(price, shop)),
    sn::output<"unit_by_shop">(sn::scale_to_0_1_per_key(price, shop)),
    sn::output<"range_by_bought">(sn::scale_by_min_max_per_key<{.output_max = 9}>(serial, bought)),
    sn::output<"projected">(sn::project(photo, sn::pca<{.output_dim = 2}>(photo))),
    sn::keep(sn::covariance(photo)));

inline constexpr auto bucketed = sn::pipeline(
    sn::output<"rain">(sn::bucketize<{.buckets = 4}>(rain)),
    sn::output<"log_rain">(sn::bucketize<{.buckets = 4}>(sn::log1p(rain))),
    sn::output<"applied">(sn::apply_buckets(rain, sn::quantiles<{.buckets = 4}>(rain))),
    sn::output<"weighted">(sn::bucketize<{.buckets = 8, .epsilon = 0.005}>(visits, weighted)),
    sn::output<"nearly">(sn::bucketize<{.buckets = 4}>(nearly)),
    sn::output<"photo">(sn::bucketize<{.buckets = 4, .elementwise = true}>(photo)),
    sn::output<"by_shop">(sn::bucketize_per_key<{.buckets = 4}>(price, shop)),
    sn::output<"given">(sn::apply_buckets(gain, sn::constant<std::array{0.5, 0.5, 4.0}>)),
    sn::output<"even_tenths">(sn::bucketize_equal_width<{.buckets = 5}>(tenths)),
    sn::output<"even_tenths_float">(sn::bucketize_equal_width<{.buckets = 5}>(tenths_float)),
    sn::output<"even_nearly">(sn::bucketize_equal_width<{.buckets = 5}>(nearly)),
    sn::output<"even_serial">(sn::bucketize_equal_width<{.buckets = 5}>(serial)),
    sn::output<"between">(
        sn::apply_buckets_with_interpolation(rain, sn::quantiles<{.buckets = 10}>(rain))),
    sn::output<"density_tenths">(sn::estimated_probability_density<{.bins = 5}>(tenths)),
    sn::output<"density_nearly">(sn::estimated_probability_density<{.bins = 2}>(nearly_float)),
    sn::output<"density_shop">(sn::estimated_probability_density<{.categorical = true}>(shop)),
    sn::keep(sn::histogram(price, sn::constant<std::array{0, 200, 5000}>)));

inline constexpr auto row_work = sn::pipeline(
    sn::output<"ticket">(sn::fill_missing(ticket, sn::median(ticket))),
    sn::output<"gain">(sn::fill_missing(gain, sn::mode(gain))),
    sn::output<"no_gain">(sn::is_missing(gain)),
    sn::output<"clipped">(sn::clip_to_quantiles<{.lower = 0.1, .upper = 0.8}>(serial)),
    sn::output<"above">(serial > sn::quantile<0.1>(serial)),
    sn::output<"chosen">(sn::where(bought, serial, 0.5_k)),
    sn::output<"remainder">(sn::where(visits != 2_k, 100_k % visits, 0_k)),
    sn::output<"both">((bought && gain > 0.3_k) || !(shop == "a"_k)),
    sn::output<"checked">(sn::after(price, sn::check<"positive">(price > 0_k)) * (1_k + tax)),
    sn::output<"maths">(sn::pow(sn::sqrt(tenths), 3_k) - sn::floor(sn::exp(tenths)) +
                        sn::sin(tenths) / sn::abs(-sn::log(tenths))),
    sn::output<"narrow">(sn::cast<std::int8_t>(sn::round(tenths * 10_k))),
    sn::output<"doubled">(sn::apply<"double", 3>([](int n) { return 2 * n; }, visits)),
    sn::output<"initial">(
        sn::apply<"initial">([](std::string_view name) { return name.substr(0, 1); }, shop)),
    sn::output<"relative">(tenths / sn::combine<root_mean_square>(tenths)),
    sn::output<"totals">(sn::sum(visits) * 100_k + sn::size(gain)),
    sn::output<"date">(sn::year(time) * 10000_k + sn::month(time) * 100_k + sn::day(time)),
    sn::output<"clock">(sn::hour(time) * 10000_k + sn::minute(time) * 100_k + sn::second(time)),
    sn::output<"days">(sn::day_of_year(time) * 10_k + sn::weekday(time)),
    sn::output<"seconds">(sn::epoch_seconds(sn::from_epoch_seconds(visits))),
    sn::output<"target">(sn::target_encode<{.folds = 4, .smoothing = 2}>(shop, sn::labels(price))));

inline constexpr auto words = sn::split(sn::lower(message));
inline constexpr auto word_ids = sn::compute_and_apply_vocabulary<{.top_k = 5}>(words);
inline constexpr auto shop_id =
    sn::compute_and_apply_vocabulary<{.num_oov_buckets = 2, .hash = sn::hash::farmhash}>(shop);
inline constexpr auto telling = sn::vocabulary<{.top_k = 2, .reserved_tokens = {"<pad>"}}>(
    sn::deduplicate_per_row(words), sn::labels(bought), weighted);
inline constexpr auto by_length =
    sn::key_fn<"length">([](std::string_view token) { return std::ssize(token); });

inline constexpr auto text = sn::pipeline(
    sn::output<"lower">(sn::lower(message)), sn::output<"strip">(sn::strip(message)),
    sn::output<"words">(words), sn::output<"word_ids">(word_ids),
    sn::output<"fields">(sn::strip(sn::split<{.separator = ","}>(message))),
    sn::output<"pieces">(sn::word_count(sn::split<{.any_of = ", "}>(message))),
    sn::output<"phrases">(sn::bag_of_words<{.ngram_range = {1, 2}, .separator = "_"}>(words)),
    sn::output<"terms">(sn::tfidf(word_ids).ids),
    sn::output<"weights">(sn::tfidf(word_ids).weights), sn::output<"idf">(sn::idf(word_ids)),
    sn::output<"plain_idf">(sn::idf<{.smooth = false, .add_baseline = false}>(words)),
    sn::output<"documents">(sn::document_frequency(word_ids)),
    sn::output<"places">(sn::segment_indices(word_ids)),
    sn::output<"telling">(
        sn::to_dense<{.truncate = true}>(sn::apply_vocabulary(words, telling), 0_k)),
    sn::output<"covered">(sn::apply_vocabulary<{.default_value = 9}>(
        shop, sn::vocabulary<{.top_k = 1, .coverage_top_k = 1, .fingerprint_shuffle = true}>(
                  shop, by_length))),
    sn::output<"approximate">(sn::compute_and_apply_approximate_vocabulary<{.top_k = 3}>(visits)),
    sn::output<"supplied">(sn::apply_vocabulary(shop, known_shops)),
    sn::output<"written">(sn::apply_vocabulary(shop, sn::vocabulary_of<"b", "new">)),
    sn::output<"shop">(shop_id), sn::output<"one_hot">(sn::one_hot(shop_id)),
    sn::output<"token">(sn::token_of(shop_id, shop_id)),
    sn::output<"keyed_hash">(
        sn::hash_strings<{.buckets = 99, .hash = sn::hash::siphash, .key = {1, 2}}>(message)),
    sn::output<"cross">(sn::cross(shop, visits)),
    sn::output<"hashed_cross">(sn::cross<{.buckets = 99, .hash = sn::hash::xxh3}>(shop, words)));

/// Two phases, for the states and the partly fitted pipeline.
inline constexpr auto phased = sn::pipeline(
    sn::output<"gain">(sn::scale_to_z_score(sn::fill_missing(gain, sn::median(gain)))),
    sn::output<"weighted">(sn::scale_to_z_score(price, weighted)),
    sn::output<"by_shop">(sn::scale_to_z_score_per_key(price, shop)),
    sn::output<"serial">(sn::scale_to_z_score(serial)),
    sn::output<"rain">(sn::bucketize<{.buckets = 4}>(rain)),
    sn::output<"telling">(sn::apply_vocabulary(words, telling)),
    sn::output<"idf">(sn::idf(word_ids)),
    sn::output<"relative">(tenths / sn::combine<root_mean_square>(tenths)),
    sn::output<"target">(sn::target_encode<{.folds = 4, .smoothing = 2}>(shop, sn::labels(price))));

struct scaled_features : decltype(scaled) {};
struct bucketed_features : decltype(bucketed) {};
struct row_work_features : decltype(row_work) {};
struct text_features : decltype(text) {};
struct phased_features : decltype(phased) {};

}  // namespace version_1
