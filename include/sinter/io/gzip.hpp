#pragma once

#include <sinter/io/files/codec.hpp>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

// Including this header anywhere in a program lets every format read and write gzip files. Link
// with ISA-L: -lisal.

namespace sinter::detail::gzip {

/// ISA-L counts bytes in 32 bits.
inline constexpr std::size_t most_at_once = std::size_t{1} << 28U;

/// Unpacks the members of a gzip file (RFC 1952) one after another, and checks each one's checksum
/// and length.
class unpacker final : public byte_source {
 public:
  unpacker(byte_source& packed, std::string path) : packed_(packed), path_(std::move(path)) {
    isal_inflate_init(&state_);
  }

 private:
  std::size_t produce(char* target, std::size_t size) override {
    std::size_t done = 0;
    while (done == 0 && failure().empty() && (in_member_ || start_member()))
      done = inflate(target, std::min(size, most_at_once));
    return done;
  }

  /// False at the end of the file.
  bool has_input() {
    if (state_.avail_in != 0) return true;
    state_.next_in = input_.data<std::uint8_t>();
    state_.avail_in =
        static_cast<std::uint32_t>(packed_.read_some(input_.data<char>(), input_.capacity()));
    return state_.avail_in != 0;
  }

  std::uint8_t next_byte() {
    if (!has_input()) {
      refuse_as("truncated");
      return 0;
    }
    --state_.avail_in;
    return *state_.next_in++;
  }

  void skip(unsigned count) {
    for (; count != 0; --count) next_byte();
  }

  /// Zeros after a member are padding, as tapes and `dd` leave it. The header is read here because
  /// `isal_inflate` forgets one that is split between two reads.
  bool start_member() {
    while (has_input() && *state_.next_in == 0) next_byte();
    if (!has_input()) return false;
    if (next_byte() != 0x1F || next_byte() != 0x8B)
      refuse_as("followed by bytes that are not gzip");

    enum : std::uint8_t { header_checksum = 2, extra = 4, name = 8, comment = 16, reserved = 224 };
    std::uint8_t const method = next_byte();
    std::uint8_t const flags = next_byte();
    if (method != 8 || (flags & reserved) != 0) refuse_as("corrupted: its header is not valid");
    skip(6);
    if ((flags & extra) != 0) {
      unsigned const low = next_byte();
      skip(low + 256U * next_byte());
    }
    for (unsigned const text : {name, comment}) {
      for (bool more = (flags & text) != 0; more;) more = next_byte() != 0;
    }
    if ((flags & header_checksum) != 0) skip(2);

    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    return in_member_ = failure().empty();
  }

  std::size_t inflate(char* target, std::size_t size) {
    // What ISA-L holds back comes first, since asking a pipe for more input may wait.
    bool const is_starved = wants_input_ && !has_input();
    state_.next_out = reinterpret_cast<std::uint8_t*>(target);
    state_.avail_out = static_cast<std::uint32_t>(size);
    int const status = isal_inflate(&state_);
    if (status == ISAL_INCORRECT_CHECKSUM) refuse_as("corrupted: its checksum is wrong");
    if (status != ISAL_DECOMP_OK) refuse_as("corrupted");
    std::size_t const produced = size - state_.avail_out;
    in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
    wants_input_ = produced == 0;
    if (in_member_ && produced == 0 && is_starved) refuse_as("truncated");
    return failure().empty() ? produced : 0;
  }

  void refuse_as(std::string_view state) { refuse({path_, ": the gzip data is ", state}); }

  byte_source& packed_;
  std::string path_;
  buffer input_{std::size_t{32} << 10U};
  inflate_state state_{};
  bool in_member_ = false;
  bool wants_input_ = true;
};

inline std::unique_ptr<byte_source> unpack(byte_source& packed, std::string const& path) {
  return std::make_unique<unpacker>(packed, path);
}

inline void pack(std::string_view bytes, byte_buffer& packed) {
  packed.resize(0);
  auto const stream = std::make_unique<isal_zstream>();
  buffer const tables(ISAL_DEF_LVL1_DEFAULT);
  while (!bytes.empty()) {
    std::size_t const size = std::min(bytes.size(), most_at_once);
    std::size_t const room = size + size / 16 + 1024;  // far more than stored blocks would take
    isal_deflate_stateless_init(stream.get());
    stream->level = 1;
    stream->level_buf = tables.data<std::uint8_t>();
    stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream->flush = FULL_FLUSH;
    stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
    stream->avail_in = static_cast<std::uint32_t>(size);
    stream->next_out = reinterpret_cast<std::uint8_t*>(packed.room(room));
    stream->avail_out = static_cast<std::uint32_t>(room);
    if (isal_deflate_stateless(stream.get()) != COMP_OK) fail({"gzip: ISA-L could not compress"});
    packed.end_at(reinterpret_cast<char const*>(stream->next_out));
    bytes.remove_prefix(size);
  }
}

inline std::uint32_t checksum(std::uint32_t so_far, std::string_view bytes) {
  return crc32_gzip_refl(so_far, reinterpret_cast<unsigned char const*>(bytes.data()),
                         bytes.size());
}

inline constexpr gzip_codec codec{&unpack, &pack, &checksum};
inline gzip_codec const* const installed = linked_gzip = &codec;

}  // namespace sinter::detail::gzip
