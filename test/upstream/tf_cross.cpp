// For tf_cross.py. Each line of the input is a country, a number and some words. For each, it
// prints four lines: the text and the ids of a cross with the list first, and then with the list
// second.

#include <sinter/mappers/farmhash.hpp>
#include <sinter/sinter.hpp>

#include <iostream>
#include <iterator>
#include <sstream>

namespace {

namespace sn = sinter;

constexpr auto country = sn::column<"country", std::string_view>;
constexpr auto number = sn::column<"number", std::int64_t>;
constexpr auto words = sn::column<"words", sn::list<std::string_view>>;

constexpr sn::cross_options hashed{.buckets = 1000, .hash = sn::hash::farmhash};
constexpr auto crosses =
    sn::pipeline(sn::output<"first">(sn::cross(words, country, number)),
                 sn::output<"first ids">(sn::cross<hashed>(words, country, number)),
                 sn::output<"second">(sn::cross(country, words, number)),
                 sn::output<"second ids">(sn::cross<hashed>(country, words, number)));

void print(auto const& items) {
  for (auto const& each : items) std::cout << each << ' ';
  std::cout << '\n';
}

}  // namespace

int main() {
  auto const fitted = sn::fit(crosses, sn::columns());
  sn::workspace memory;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream fields(line);
    std::string name;
    std::int64_t value = 0;
    fields >> name >> value;
    std::vector<std::string> const rest(std::istream_iterator<std::string>(fields), {});
    auto const out = fitted(sn::row(country = name, number = value, words = rest), memory);
    print(sn::get<"first">(out));
    print(sn::get<"first ids">(out));
    print(sn::get<"second">(out));
    print(sn::get<"second ids">(out));
  }
}
