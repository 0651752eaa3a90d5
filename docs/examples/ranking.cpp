// Features for ranking flats: lists, keys, weights, and the way to and from a model.

#include <sinter/sinter.hpp>

#include <boost/hana/define_struct.hpp>

#include <iostream>

namespace sn = sinter;
using namespace sinter::literals;

inline constexpr auto budget = sn::column<"budget", std::optional<float>>;
inline constexpr auto district = sn::column<"district", std::string_view>;
inline constexpr auto rent = sn::column<"rent", float>;
inline constexpr auto views = sn::column<"views", int>;

inline constexpr auto rooms = sn::column<"rooms", sn::list<float>>;
inline constexpr auto photo = sn::column<"photo", sn::vec<float>>;
inline constexpr auto room_sizes = sn::scale_to_z_score(sn::log1p(rooms));    // a list
inline constexpr auto look = sn::scale_to_0_1<{.elementwise = true}>(photo);  // a vec

inline constexpr auto area = sn::apply<"area">(
    [](sn::list<float> all) { return std::accumulate(all.begin(), all.end(), 0.0F); }, rooms);

inline constexpr auto local_area = sn::scale_to_z_score_per_key(area, district);
inline constexpr auto typical_budget = sn::median(budget, sn::weights(views));

inline constexpr auto features = sn::pipeline(
    sn::output<"budget">(sn::scale_robust(sn::fill_missing(budget, typical_budget))),
    sn::output<"area">(local_area), sn::output<"look">(look), sn::output<"rooms">(room_sizes),
    sn::output<"district">(sn::compute_and_apply_vocabulary(district)),
    sn::output<"rent">(sn::scale_to_z_score(sn::log(rent))));

struct flat {
  BOOST_HANA_DEFINE_STRUCT(flat, (std::string, district), (std::vector<float>, rooms),
                           (std::vector<float>, photo));
};

int main() {
  std::vector<std::optional<float>> const budgets{900, std::nullopt, 1500};
  std::vector<std::string> const districts{"Docks", "Docks", "Old Town"};
  std::vector<float> const rents{800, 1000, 1250};
  std::vector<int> const counts{3, 1, 1};
  std::vector<std::vector<float>> const sizes{{20, 9}, {31}, {18, 14, 12}};
  std::vector<float> const pixels{0, 4, 1, 8, 2, 6};

  auto const trained =
      sn::fit(features, sn::columns(budget = budgets, district = districts, rent = rents,
                                    views = counts, rooms = sizes, photo = sn::matrix(pixels, 2)));
  std::cout << sn::summary(trained);

  auto const to_rent = sn::inverse<"rent">(trained);
  double const in_pounds = to_rent(0.0F);  // from a model's prediction

  trained.save("ranking.sinter");
  auto const served =
      sn::load(sn::select<"budget", "area", "look", "rooms">(features), "ranking.sinter");
  std::vector<flat> const candidates{{"Docks", {25}, {1, 5}}, {"Hill", {12, 12}, {2, 8}}};

  sn::workspace memory;  // one for each thread
  auto const out = served(
      sn::row(budget = 1000.0F, district = "Docks", rooms = sizes[0], photo = candidates[0].photo),
      memory);
  sn::list<float> const scaled_rooms = sn::get<"rooms">(out);

  float input[64];
  auto const request = served.broadcast(sn::row(budget = 1000.0F));
  auto const [rows, columns] =
      sn::stack<float, "budget", "area", "look">(request, candidates, input);

  bool const as_expected = rows == 2 && columns == 4 && input[7] == 1 && scaled_rooms.size() == 2 &&
                           std::abs(in_pounds - 1000) < 0.01;
  return as_expected ? 0 : 1;
}
