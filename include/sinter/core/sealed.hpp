#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/replacing_file.hpp>
#include <sinter/core/serialize.hpp>
#include <sinter/core/xxh3.hpp>

#include <string>
#include <string_view>

// The frame around whatever is saved: magic, format version, payload size, payload and checksum.
// Failures come back as text, because loading must work without exceptions.

namespace sinter::detail {

struct sealed_format {
  /// Eight bytes.
  std::string_view magic;
  /// The one that is written. Every earlier one is read.
  std::uint32_t version;
  /// As in "not a sinter file".
  std::string_view name;
};

inline constexpr std::size_t sealed_header_size = 8 + 4 + 8;
inline constexpr std::size_t sealed_checksum_size = 8;

/// The bytes that go before and after a payload.
struct seal {
  byte_writer header;
  byte_writer checksum;

  seal(sealed_format const& format, std::string_view payload) {
    header.raw(format.magic.data(), format.magic.size());
    header(format.version, std::uint64_t{payload.size()});
    checksum(xxh3(payload, xxh3(header.bytes())));
  }
};

[[gnu::noinline]] inline std::string sealed_bytes(sealed_format const& format,
                                                  std::string_view payload) {
  seal const frame(format, payload);
  return join({frame.header.bytes(), payload, frame.checksum.bytes()});
}

[[gnu::noinline]] inline void save_sealed(sealed_format const& format, std::string_view payload,
                                          std::string const& path) {
  seal const frame(format, payload);
  replacing_file file(path);
  file.write(frame.header.bytes());
  file.write(payload);
  file.write(frame.checksum.bytes());
  file.commit();
}

/// Checks a frame and finds its payload. Both ways in return the cause of a failure, or nothing.
class unsealer {
 public:
  explicit unsealer(sealed_format const& format, limits const& most = {})
      : format_(format), most_bytes_(most.saved_bytes) {}

  /// The bytes must outlive the payload.
  [[gnu::noinline]] std::string open_bytes(std::string_view bytes) {
    std::string_view const header = bytes.substr(0, sealed_header_size);
    std::string const cause = check_header(header, bytes.size());
    return cause.empty() ? check_body(header, bytes.substr(sealed_header_size)) : cause;
  }

  [[gnu::noinline]] std::string open_file(std::string const& path) {
    file_handle const file(path, O_RDONLY);
    if (!file.is_open()) return last_failure("cannot open");
    struct stat status{};
    char header_bytes[sealed_header_size];
    ssize_t const got = file.read(header_bytes, sizeof header_bytes);
    if (got < 0 || ::fstat(file.descriptor(), &status) != 0) return last_failure("cannot read");

    std::string_view const header(header_bytes, static_cast<std::size_t>(got));
    auto const total = static_cast<std::uint64_t>(status.st_size);
    if (std::string cause = check_header(header, total); !cause.empty()) return cause;
    std::size_t const rest = total - sealed_header_size;
    bytes_.reserve(rest);
    if (file.read(bytes_.data<char>(), rest) != static_cast<ssize_t>(rest)) return truncated;
    return check_body(header, {bytes_.data<char>(), rest});
  }

  [[nodiscard]] std::string_view payload() const { return payload_; }
  [[nodiscard]] std::uint32_t version() const { return version_; }

 private:
  static constexpr char const* truncated = "the file is truncated";

  static std::string last_failure(std::string_view action) {
    return join({action, ": ", std::generic_category().message(errno)});
  }

  [[nodiscard]] std::string check_header(std::string_view header, std::uint64_t total) {
    if (!format_.magic.starts_with(header.substr(0, format_.magic.size())))
      return join({"not a ", format_.name});
    if (header.size() < sealed_header_size) return truncated;

    std::uint64_t size = 0;
    byte_reader(header.substr(format_.magic.size()))(version_, size);
    if (version_ == 0 || version_ > format_.version) {
      return join({"the file has format version ", std::to_string(version_),
                   ", and this build reads up to version ", std::to_string(format_.version)});
    }
    constexpr std::size_t frame = sealed_header_size + sealed_checksum_size;
    if (size > total || frame + size > total) return truncated;
    if (frame + size < total) return "the file is corrupted: it is too long";
    if (total <= most_bytes_) return {};
    return join({"the file is longer than ", std::to_string(most_bytes_),
                 " bytes; raise limits::saved_bytes"});
  }

  std::string check_body(std::string_view header, std::string_view rest) {
    payload_ = rest.substr(0, rest.size() - sealed_checksum_size);
    std::uint64_t checksum = 0;
    byte_reader(rest.substr(payload_.size()))(checksum);
    bool const matches = checksum == xxh3(payload_, xxh3(header));
    return matches ? "" : "the file is corrupted: its checksum is wrong";
  }

  sealed_format format_;
  std::uint64_t most_bytes_;
  std::uint32_t version_ = 0;
  buffer bytes_;
  std::string_view payload_;
};

}  // namespace sinter::detail
