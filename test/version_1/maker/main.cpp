// Made the files in ../files. It must be built against the last commit that wrote version 1:
//
//   git worktree add version-1 416c4c3
//   c++ -std=c++20 -Iversion-1/include -I/usr/include/eigen3 main.cpp -lfarmhash -o make
//   cd ../files && ../maker/make

#include "../definitions.hpp"
#include "../listing.hpp"
#include "../rows.hpp"

#include <sinter/parts.hpp>

#include <fstream>

using namespace version_1;

template <class Fitted>
void record_as(std::string const& name, Fitted const& fitted) {
  fitted.save(name + ".sinter");
  std::ofstream out(name + ".txt");
  out << fitted.digest() << '\n';
  for (std::string const& line : listed_in_batch(fitted, served_rows())) out << line << '\n';
}

int main() {
  std::vector<record> const rows = fitted_rows();
  record_as("scaled", sn::fit(scaled_features{}, rows));
  record_as("bucketed", sn::fit(bucketed_features{}, rows));
  record_as("row_work", sn::fit(row_work_features{}, rows, sn::params(tax = 0.25)));

  auto const shops = sn::params(known_shops = std::vector<std::string>{"twice", "a"});
  auto const earlier = sn::fit(text_features{}, rows, shops);
  record_as("text", earlier);
  record_as("text_refitted", sn::refit(earlier, served_rows()));

  auto const first = sn::accumulate(phased_features{}, rows);
  first.save("phased_first.state");
  auto const halfway = sn::finish_phase(phased_features{}, first);
  halfway.save("phased.partly");
  auto const second = sn::accumulate(halfway, rows);
  second.save("phased_second.state");
  record_as("phased", sn::fit(halfway, second));
}
