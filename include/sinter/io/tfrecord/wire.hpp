#pragma once

#include <sinter/core/workspace.hpp>

#include <protozero/pbf_reader.hpp>

#include <cstdint>
#include <cstring>
#include <string_view>

// tf.Example on the wire, by protobuf's rules:
//
//   Example  { Features features = 1 }
//   Features { map<string, Feature> feature = 1 }, whose entries are { key = 1, value = 2 }
//   Feature  { oneof { BytesList = 1, FloatList = 2, Int64List = 3 } }
//   each list { repeated value = 1 }, packed or not
//
// Fields come in any order and unknown ones are skipped. A message that occurs twice is merged,
// which is the same as joining its bytes. Malformed bytes throw a `protozero::exception`.

namespace sinter::detail::tfrecord {

/// The values are the fields of a Feature.
enum class feature_kind : std::uint8_t { none, bytes, floats, integers };

constexpr std::uint32_t nested_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::length_delimited);
}

inline std::string_view take_bytes(protozero::pbf_reader& reader) {
  protozero::data_view const view = reader.get_view();
  return {view.data(), view.size()};
}

/// Joins pieces of one message. There is nearly always just one, which is not copied.
class joined_bytes {
 public:
  joined_bytes(std::string_view message, workspace& memory)
      : most_(message.size()), memory_(memory) {}

  [[nodiscard]] std::string_view view() const { return joined_; }
  void clear() { joined_ = {}; }

  void add(std::string_view piece) {
    if (joined_.empty()) [[likely]] {
      joined_ = piece;
    } else {
      append(piece);
    }
  }

 private:
  [[gnu::noinline]] void append(std::string_view piece) {
    if (room_ == nullptr) room_ = memory_.allocate<char>(most_);
    if (joined_.data() != room_) joined_.copy(room_, joined_.size());
    joined_ = {room_, joined_.size() + piece.copy(room_ + joined_.size(), piece.size())};
  }

  std::string_view joined_;
  char* room_ = nullptr;
  std::size_t most_;
  workspace& memory_;
};

/// Calls `use(bytes)` for each occurrence of field 1.
template <class Use>
void for_each_first_field(std::string_view message, Use use) {
  for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
    if (reader.tag_and_type() == nested_field(1)) {
      use(take_bytes(reader));
    } else {
      reader.skip();
    }
  }
}

/// Calls `use(name, feature)` for each entry. Of two with one name, the later counts.
template <class Use>
void for_each_feature(std::string_view example, workspace& memory, Use use) {
  for_each_first_field(example, [&](std::string_view features) {
    for_each_first_field(features, [&](std::string_view entry) {
      std::string_view name = "";  // NOLINT(readability-redundant-string-init): never null
      joined_bytes feature(entry, memory);
      for (protozero::pbf_reader reader(entry.data(), entry.size()); reader.next();) {
        if (reader.tag_and_type() == nested_field(1)) {
          name = take_bytes(reader);
        } else if (reader.tag_and_type() == nested_field(2)) {
          feature.add(take_bytes(reader));
        } else {
          reader.skip();
        }
      }
      use(name, feature.view());
    });
  });
}

struct value_list {
  feature_kind kind = feature_kind::none;
  std::string_view message;
};

inline value_list list_in(std::string_view feature, workspace& memory) {
  feature_kind kind = feature_kind::none;
  joined_bytes message(feature, memory);
  for (protozero::pbf_reader reader(feature.data(), feature.size()); reader.next();) {
    if (reader.tag() > 3 || reader.tag_and_type() != nested_field(reader.tag())) {
      reader.skip();
      continue;
    }
    if (static_cast<feature_kind>(reader.tag()) != kind) message.clear();
    kind = static_cast<feature_kind>(reader.tag());
    message.add(take_bytes(reader));
  }
  return {kind, message.view()};
}

/// The numbers of a list as if they were one packed field. The bytes end where a number does.
inline std::string_view packed_numbers(value_list const& list, workspace& memory) {
  bool const is_float = list.kind == feature_kind::floats;
  std::uint32_t const single = protozero::tag_and_type(
      1U, is_float ? protozero::pbf_wire_type::fixed32 : protozero::pbf_wire_type::varint);
  joined_bytes packed(list.message, memory);
  for (protozero::pbf_reader reader(list.message.data(), list.message.size()); reader.next();) {
    if (reader.tag_and_type() == nested_field(1)) {
      std::string_view const piece = take_bytes(reader);
      bool const is_cut = is_float ? piece.size() % sizeof(float) != 0
                                   : !piece.empty() && (piece.back() & 0x80) != 0;
      if (is_cut) throw protozero::end_of_buffer_exception();
      packed.add(piece);
    } else {
      bool const is_number = reader.tag_and_type() == single;
      char const* const begin = reader.data().data();
      reader.skip();
      if (is_number) packed.add({begin, reader.data().data()});
    }
  }
  return packed.view();
}

}  // namespace sinter::detail::tfrecord
