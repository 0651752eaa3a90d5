// A server for a file that Python fitted: serve_income FILE. It prints the file's digest, and then
// the outputs for each line of "gain hours job country", in which "-" is a missing value.

#include "python/income.hpp"

#include <cstdio>
#include <iostream>

int main(int argc, char** argv) {
  namespace sn = sinter;
  if (argc != 2) return 2;
  auto const served = sn::load(income::features{}, argv[1]);
  std::puts(served.digest().c_str());

  std::string gain;
  float hours = 0;
  std::string job;
  std::string country;
  while (std::cin >> gain >> hours >> job >> country) {
    std::optional<float> known_gain;
    std::optional<std::string_view> known_job;
    if (gain != "-") known_gain = std::stof(gain);
    if (job != "-") known_job = job;
    auto const out = served(sn::row(income::gain = known_gain, income::hours = hours,
                                    income::job = known_job, income::country = country));
    std::printf("%a %a %d %a\n", sn::get<"gain">(out), sn::get<"unusual">(out),
                sn::get<"job">(out).value_or(-2), sn::get<"country">(out));
  }
}
