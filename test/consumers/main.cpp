#include <sinter/io/csv.hpp>
#include <sinter/sinter.hpp>

#include <fstream>

int main() {
  std::ofstream("rows.csv") << "age\n30\n50\n";
  auto const [mean] =
      sinter::analyze(sinter::csv("rows.csv"), sinter::mean(sinter::column<"age", float>));
  return mean == 40 ? 0 : 1;
}
