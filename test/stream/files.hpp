#pragma once

#include <sinter/core/file.hpp>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

namespace stream_test {

/// A temporary folder that is removed with what it holds.
class scratch_folder {
 public:
  scratch_folder() : path_(std::filesystem::temp_directory_path() / "sinter-stream-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) sinter::fail({"cannot make ", path_});
  }
  scratch_folder(scratch_folder const&) = delete;
  scratch_folder& operator=(scratch_folder const&) = delete;
  ~scratch_folder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] std::string path(std::string_view name) const {
    return sinter::join({path_, "/", name});
  }

  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const {
    sinter::detail::file_handle const file(path(name), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (!file.write(bytes)) sinter::fail({"cannot write ", path(name)});
    return path(name);
  }

 private:
  std::string path_;
};

}  // namespace stream_test
