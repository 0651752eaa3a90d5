#pragma once

#include <sinter/io/files/codec.hpp>
#include <sinter/io/files/target_file.hpp>
#include <sinter/runtime/writer.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace sinter::detail {

/// A file written from front to back, which appears under its name only when whole. A name that
/// ends in ".gz" makes it gzip: one member, whose pieces are packed apart and so in parallel.
class output_file {
 public:
  struct piece {
    byte_buffer bytes;
    byte_buffer packed;
  };

  explicit output_file(std::string const& path)
      : gzip_(path.ends_with(".gz") ? &gzip_for(path) : nullptr), file_(path) {
    // RFC 1952: deflate, no flags, no time, no extra flags, an unknown system.
    if (gzip_ != nullptr) file_.write({"\x1F\x8B\x08\0\0\0\0\0\0\xFF", 10});
  }

  /// Any number of threads may do this at once.
  void prepare(piece& next) const {
    if (gzip_ != nullptr) gzip_->pack(next.bytes.view(), next.packed);
  }

  void append(piece const& prepared) {
    if (gzip_ != nullptr) checksum_ = gzip_->checksum(checksum_, prepared.bytes.view());
    size_ += prepared.bytes.size();
    std::string_view const stored = (gzip_ != nullptr ? prepared.packed : prepared.bytes).view();
    file_.write(stored);
    unsynced_ += stored.size();
    if (unsynced_ < sync_bytes) return;
    file_.start_syncing();
    unsynced_ = 0;
  }

  void append(std::string_view bytes) {
    piece whole;
    whole.bytes.append(bytes);
    prepare(whole);
    append(whole);
  }

  /// Not for gzip. The first must be called before anything is appended.
  void allow_overwriting() { file_.allow_overwriting(); }
  void overwrite(std::uint64_t offset, std::string_view bytes) { file_.overwrite(offset, bytes); }

  void commit() {
    if (gzip_ != nullptr) {
      file_.write({"\x03\0", 2});  // an empty block that is marked as the last
      std::uint32_t const trailer[] = {checksum_, static_cast<std::uint32_t>(size_)};
      file_.write({reinterpret_cast<char const*>(trailer), sizeof trailer});
    }
    file_.commit();
  }

 private:
  static constexpr std::size_t sync_bytes = std::size_t{8} << 20U;

  gzip_codec const* gzip_;
  target_file file_;
  std::uint32_t checksum_ = 0;
  std::uint64_t size_ = 0;
  std::size_t unsynced_ = 0;
};

/// A format whose file is the bytes of each chunk, one after another.
class file_writer : public table_writer {
 public:
  explicit file_writer(std::string const& path) : file_(path) {}

  std::unique_ptr<chunk_writer> make_writer() final { return std::make_unique<writer>(*this); }
  void finish() override { file_.commit(); }

 protected:
  /// Adds a chunk's bytes to `out`, which is empty. It runs on many threads at once.
  virtual void encode(output_chunk const& chunk, byte_buffer& out) const = 0;
  /// Runs in order, just before a chunk's bytes are appended.
  virtual void before_append(output_chunk const& /*chunk*/) {}

  output_file& file() { return file_; }

 private:
  class writer final : public chunk_writer {
   public:
    explicit writer(file_writer& shared) : shared_(shared) {}

    void encode(output_chunk const& chunk) override {
      piece_.bytes.resize(0);
      shared_.encode(chunk, piece_.bytes);
      shared_.file_.prepare(piece_);
    }
    void append(output_chunk const& chunk) override {
      shared_.before_append(chunk);
      shared_.file_.append(piece_);
    }

   private:
    file_writer& shared_;
    output_file::piece piece_;
  };

  output_file file_;
};

}  // namespace sinter::detail
