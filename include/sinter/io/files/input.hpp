#pragma once

#include <sinter/io/files/codec.hpp>
#include <sinter/io/files/source_file.hpp>

#include <atomic>
#include <memory>
#include <string_view>

namespace sinter::detail {

/// The bytes of a file as they are on disk. It returns none that were read after a change.
class stored_bytes final : public byte_source {
 public:
  stored_bytes(source_file file, std::atomic<bool> const* interrupted)
      : file_(std::move(file)), interrupted_(interrupted), size_(file_.stamp().size) {
    if (file_.contents()) return;
    handle_ = file_handle(file_.path(), O_RDONLY | O_NONBLOCK);
    if (!handle_.is_open()) fail({system_failure(file_.path(), "cannot open")});
  }

  [[nodiscard]] source_file const& file() const { return file_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  void seek(std::uint64_t offset) { offset_ = offset; }

  void stop_if_interrupted() const {
    if (interrupted_ != nullptr && interrupted_->load(std::memory_order_relaxed)) throw stopped();
  }

  std::size_t read(char* target, std::size_t size) override {
    stop_if_interrupted();
    std::size_t const got =
        file_.contents() ? file_.contents()->copy(target, size, offset_) : read_file(target, size);
    offset_ += got;
    return got;
  }

 private:
  std::size_t read_file(char* target, std::size_t size) const {
    ssize_t const got = handle_.read_at(offset_, target, size);
    struct stat status{};
    if (got < 0 || ::fstat(handle_.descriptor(), &status) != 0)
      fail({system_failure(file_.path(), "cannot read")});
    file_.require_unchanged(status);
    return static_cast<std::size_t>(got);
  }

  source_file file_;
  std::atomic<bool> const* interrupted_;
  std::uint64_t size_;
  std::uint64_t offset_ = 0;
  file_handle handle_;
};

/// A file read from front to back, and unpacked on the way if it is gzip. Every read is a system
/// call, so ask for tens of kilobytes. Errors name the file.
class input_stream {
 public:
  /// Enough for a format to tell its own start from gzip's.
  static constexpr std::size_t start_bytes = 16;

  /// Reads throw `stopped` once `interrupted` is set. `is_plain` is for a binary format whose files
  /// can begin as gzip does: it is shown the start of such a file.
  [[gnu::noinline]] explicit input_stream(source_file file,
                                          std::atomic<bool> const* interrupted = nullptr,
                                          bool (*is_plain)(std::string_view start) = nullptr)
      : stored_(std::make_unique<stored_bytes>(std::move(file), interrupted)) {
    char bytes[start_bytes];
    std::string_view const start(bytes, stored_->read(bytes, sizeof bytes));
    stored_->seek(0);
    if (start.starts_with("\x1F\x8B") && (is_plain == nullptr || !is_plain(start)))
      unpacked_ = gzip_for(path()).unpack(*stored_, path());
  }

  [[nodiscard]] std::string const& path() const { return stored_->file().path(); }
  [[nodiscard]] bool is_compressed() const { return unpacked_ != nullptr; }

  /// For progress: the size on disk, and how much of that has been read.
  [[nodiscard]] std::uint64_t stored_size() const { return stored_->size(); }
  [[nodiscard]] std::uint64_t stored_offset() const { return stored_->offset(); }
  /// The bytes that `read` and `skip` have passed.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

  void stop_if_interrupted() const { stored_->stop_if_interrupted(); }

  /// Returns fewer than `size` bytes only at the end of the file.
  std::size_t read(char* target, std::size_t size) {
    stop_if_interrupted();
    std::size_t const got = unpacked_ ? unpacked_->read(target, size) : stored_->read(target, size);
    offset_ += got;
    return got;
  }

  /// Passes over `size` bytes. False if the file ends first.
  bool skip(std::uint64_t size) {
    if (!unpacked_) {
      std::uint64_t const passed = std::min(size, stored_size() - offset_);
      stored_->seek(offset_ += passed);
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
  std::unique_ptr<stored_bytes> stored_;
  std::unique_ptr<byte_source> unpacked_;
  std::uint64_t offset_ = 0;
};

}  // namespace sinter::detail
