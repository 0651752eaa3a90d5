#pragma once

#include <sinter/io/files/codec.hpp>
#include <sinter/io/files/encoding.hpp>
#include <sinter/io/files/signatures.hpp>
#include <sinter/io/files/stored_bytes.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace sinter::detail {

/// What a format expects of its files.
struct file_format {
  /// As in "Parquet, not CSV".
  std::string_view name;
  /// The `.encoding` option of a text format.
  std::string_view encoding = "bytes";
  /// For a binary format, whose files can begin as another kind does. If it is true of a file's
  /// start, the file is taken as it is.
  bool (*is_plain)(std::string_view start) = nullptr;
  /// For a format that is read only once.
  bool allows_pipes = false;
};

/// The one way to read a file: unpacked if it is gzip, decoded if it has an encoding, and refused
/// if it is plainly something else. It needs neither exceptions nor threads.
class file_reader {
 public:
  explicit file_reader(std::string path, std::optional<std::string_view> contents = {},
                       interruption interrupted = {})
      : stored_(std::move(path), contents, interrupted) {}
  file_reader(file_reader const&) = delete;
  file_reader& operator=(file_reader const&) = delete;
  ~file_reader() = default;

  /// Once, before the first read.
  [[gnu::cold]] void start(file_format const& format) {
    auto const is_plain = [&] { return format.is_plain && format.is_plain(last_->start()); };
    if (is_plain()) return;
    if (stored_.start().starts_with(gzip_signature)) {
      if (linked_gzip == nullptr) {
        stored_.refuse({stored_.path(), gzip_not_linked});
        return;
      }
      unpacked_ = linked_gzip->unpack(stored_, stored_.path());
      last_ = unpacked_.get();
      if (is_plain()) return;
    }
    refuse_as(other_format(last_->start(), format.name));
    if (format.encoding.empty()) refuse_as(other_encoding(last_->start()));
    if (!needs_decoding(format.encoding) || !failure().empty()) return;
    decoded_ = std::unique_ptr<byte_source>(
        static_cast<byte_source*>(new text_decoder(*last_, stored_.path(), format.encoding)));
    last_ = decoded_.get();
    refuse_as(wrong_encoding(last_->start()));
  }

  /// At least one byte, and on a pipe no more than have come. 0 at the end or after a failure.
  std::size_t read_some(char* target, std::size_t size) { return last_->read_some(target, size); }

  /// Empty if there has been none. A stage's failure explains those of the stages after it.
  [[nodiscard]] std::string const& failure() const {
    if (!stored_.failure().empty()) return stored_.failure();
    return unpacked_ && !unpacked_->failure().empty() ? unpacked_->failure() : last_->failure();
  }

  [[nodiscard]] stored_bytes& stored() { return stored_; }
  /// Whether reads give the stored bytes themselves.
  [[nodiscard]] bool is_as_stored() const { return last_ == &stored_; }

 private:
  [[gnu::cold]] void refuse_as(std::string_view what) {
    if (!what.empty()) stored_.refuse({stored_.path(), ": the file is ", what});
  }

  stored_bytes stored_;
  std::unique_ptr<byte_source> unpacked_;
  std::unique_ptr<byte_source> decoded_;
  byte_source* last_ = &stored_;
};

}  // namespace sinter::detail
