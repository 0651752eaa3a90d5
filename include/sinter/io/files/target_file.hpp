#pragma once

#include <sinter/core/replacing_file.hpp>
#include <sinter/io/files/written_files.hpp>

#include <string>
#include <utility>

namespace sinter::detail {

/// The file of a target such as `to_csv(path)`, which must not be one that a source reads.
class target_file : public replacing_file {
 public:
  explicit target_file(std::string path)
      : replacing_file(std::move(path)), entry_(this->path(), old_file()) {}

  /// The source has failed already, but a stream may have ignored that.
  void commit() {
    entry_.require_unread();
    replacing_file::commit();
  }

 private:
  written_file entry_;
};

}  // namespace sinter::detail
