// Writes synthetic census rows, for when the real ones are not at hand.

#include "synthetic_census.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  census::write_synthetic(argv[1], 32'561);
}
