#pragma once

#include <sinter/io/files/file_reader.hpp>
#include <sinter/io/files/source_file.hpp>

#include <memory>
#include <string_view>

namespace sinter::detail {

/// A source's file, read from front to back by a `file_reader`. Failures are thrown, and name the
/// file. Every read is a system call, so ask for tens of kilobytes.
class input_stream {
 public:
  /// Reads throw `stopped` once `interrupted` is raised.
  [[gnu::cold]] input_stream(source_file file, file_format const& format,
                             interruption interrupted = {})
      : file_(std::move(file)), reader_(new file_reader(path(), file_.contents(), interrupted)) {
    struct stat const* const status = reader_->stored().status();
    if (status != nullptr && (is_regular() || !format.allows_pipes))
      file_.require_unchanged(*status);
    if (status != nullptr && S_ISFIFO(status->st_mode)) file_.require_first_reading();
    reader_->start(format);
    throw_any_failure();
  }

  [[nodiscard]] source_file const& file() const { return file_; }
  [[nodiscard]] std::string const& path() const { return file_.path(); }
  [[nodiscard]] bool is_regular() const { return reader_->stored().is_regular(); }
  /// False if the file is unpacked or decoded, so that offsets on disk are not those of its text.
  [[nodiscard]] bool is_as_stored() const { return reader_->is_as_stored(); }

  /// For progress: the size on disk, and how much of that has been read.
  [[nodiscard]] std::uint64_t stored_size() const { return reader_->stored().size(); }
  [[nodiscard]] std::uint64_t stored_offset() const { return reader_->stored().offset(); }
  /// The bytes that reads and `skip` have passed.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

  void stop_if_interrupted() const {
    if (reader_->stored().is_interrupted()) throw stopped();
  }

  /// At least one byte, and on a pipe no more than have come. 0 at the end.
  [[gnu::noinline]] std::size_t read_some(char* target, std::size_t size) {
    stop_if_interrupted();
    std::size_t const got = reader_->read_some(target, size);
    if (got == 0) throw_any_failure();
    offset_ += got;
    return got;
  }

  /// Returns fewer than `size` bytes only at the end of the file.
  std::size_t read(char* target, std::size_t size) {
    std::size_t done = 0;
    for (std::size_t got = 1; got != 0 && done < size; done += got)
      got = read_some(target + done, size - done);
    return done;
  }

  /// Passes over `size` bytes. False if the file ends first.
  bool skip(std::uint64_t size) {
    if (is_as_stored() && is_regular()) {
      std::uint64_t const passed = std::min(size, stored_size() - offset_);
      reader_->stored().seek(offset_ += passed);
      return passed == size;
    }
    buffer const ignored(std::size_t{64} << 10U);
    while (std::size_t const step = std::min<std::uint64_t>(size, ignored.capacity())) {
      if (read(ignored.data<char>(), step) != step) return false;
      size -= step;
    }
    return true;
  }

 private:
  [[gnu::noinline]] void throw_any_failure() const {
    if (reader_->failure().empty()) return;
    stop_if_interrupted();
    struct stat const* const status = reader_->stored().status();
    if (status != nullptr && is_regular()) file_.require_unchanged(*status);
    fail({reader_->failure()});
  }

  source_file file_;
  std::unique_ptr<file_reader> reader_;
  std::uint64_t offset_ = 0;
};

}  // namespace sinter::detail
