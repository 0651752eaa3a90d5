// The whole vocabulary of one column with 50M distinct tokens.

#include "support/click_log.hpp"

int main(int argc, char** argv) {
  namespace sn = sinter;
  constexpr auto id = sn::column<"id", std::string_view>;
  auto const data = bench::read_columns<bench::clicks::token>(bench::start(argc, argv), "id", 1);
  auto const views = bench::clicks::as_text(data);

  // The counts and the last letters of the tokens, each weighted by its place.
  auto const checksum = [](auto const& result) {
    auto const& tokens = std::get<0>(result);
    auto const last_letter = [](std::string_view token) { return int{token.back()}; };
    return bench::checksum_of(tokens.counts()) +
           bench::checksum_of(std::views::transform(tokens, last_letter));
  };
  auto const work = [&] { return sn::analyze(sn::columns(id = views[0]), sn::vocabulary(id)); };
  bench::time_once("sinter", work, checksum, 2);
  bench::run_all();
}
