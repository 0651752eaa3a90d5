#pragma once

#include <sinter/core/error.hpp>

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace support {

/// The message of the `sinter::error` that `action` throws.
inline std::string error_of(std::function<void()> const& action) {
  try {
    action();
  } catch (sinter::error const& failure) {
    return failure.what();
  }
  return "no error";
}

template <class Range>
auto to_vector(Range const& range) {
  std::vector<std::ranges::range_value_t<Range>> values;
  for (auto const& each : range)
    values.push_back(each);  // NOLINT(performance-inefficient-vector-operation)
  return values;
}

inline std::string read_file(std::string const& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// A folder that is removed afterwards.
class scratch_folder {
 public:
  scratch_folder() : path_(std::filesystem::temp_directory_path() / "sinter-XXXXXX") {
    REQUIRE(::mkdtemp(path_.data()) != nullptr);
  }
  scratch_folder(scratch_folder const&) = delete;
  scratch_folder& operator=(scratch_folder const&) = delete;
  ~scratch_folder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] std::string path(std::string const& name) const { return path_ + '/' + name; }
  [[nodiscard]] std::ptrdiff_t entries() const {
    return std::distance(std::filesystem::directory_iterator(path_), {});
  }

  std::string write(std::string const& name, std::string_view bytes) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  /// `error_of`, with the folder left out of the message.
  [[nodiscard]] std::string error_of(std::function<void()> const& action) const {
    std::string message = support::error_of(action);
    if (message.starts_with(path_)) message.erase(0, path_.size() + 1);
    return message;
  }

 private:
  std::string path_;
};

/// By the gzip program, which also stores the file's name.
inline std::string gzipped(std::string_view text) {
  scratch_folder const folder;
  REQUIRE(std::system(("gzip " + folder.write("f", text)).c_str()) == 0);
  return read_file(folder.path("f.gz"));
}

}  // namespace support
