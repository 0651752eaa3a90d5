#pragma once

// What the workloads share. Each is run as `bench_NAME FOLDER [benchmark flags]`, where FOLDER
// holds the inputs that inputs.py wrote.

#include <benchmark/benchmark.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

/// Reads the flags, and returns the input folder.
inline std::filesystem::path start(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  return argc > 1 ? argv[1] : ".";
}

inline void run_all() {
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}

/// Times several single runs of `work`. Its result is checked and destroyed off the clock;
/// `checksum` of it is compared with the peers'.
template <class Work, class Checksum>
void time_once(std::string const& name, Work const& work, Checksum checksum, int runs = 7) {
  auto const timed = [=](benchmark::State& state) {
    for ([[maybe_unused]] auto const iteration : state) {
      {
        decltype(auto) result = work();
        state.PauseTiming();
        state.counters["checksum"] = checksum(result);
      }
      state.ResumeTiming();
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), timed)
      ->Iterations(1)
      ->Repetitions(runs)
      ->UseRealTime();
}

/// A file of raw values.
template <class T>
std::vector<T> read_raw(std::filesystem::path const& path) {
  std::vector<T> values(std::filesystem::file_size(path) / sizeof(T));
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  file.read(reinterpret_cast<char*>(values.data()),
            static_cast<std::streamsize>(values.size() * sizeof(T)));
  return values;
}

/// The files PREFIX0 to PREFIX(count - 1).
template <class T>
std::vector<std::vector<T>> read_columns(std::filesystem::path const& folder,
                                         std::string const& prefix, std::size_t count) {
  std::vector<std::vector<T>> columns(count);
  for (std::size_t i = 0; i < count; ++i)
    columns[i] = read_raw<T>(folder / (prefix + std::to_string(i)));
  return columns;
}

/// Depends on each value and on its row. peers/common.py has the same sum.
template <class Column>
double checksum_of(Column const& column) {
  double total = 0;
  for (std::size_t row = 0; auto const value : column) {
    total += std::abs(static_cast<double>(value)) * static_cast<double>(row++ % 7 + 1);
  }
  return total;
}

}  // namespace bench
