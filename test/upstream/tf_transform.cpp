// Reads inputs, and prints sinter's results for them. tf_transform.py builds and runs it.

#include "tf_transform.hpp"

#include <iostream>

int main() {
  for (auto const& [name, rows] : upstream::results_for(upstream::read_results(std::cin))) {
    std::cout << name;
    for (upstream::values const& row : rows) {
      std::cout << " |";
      for (std::string const& value : row) std::cout << value << ' ';
    }
    std::cout << '\n';
  }
}
