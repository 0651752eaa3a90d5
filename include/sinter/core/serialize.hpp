#pragma once

#include <sinter/core/limits.hpp>

#include <boost/hana/accessors.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace sinter {

static_assert(std::endian::native == std::endian::little,
              "sinter: only little-endian machines are supported");

class byte_writer;
class byte_reader;

namespace detail {

template <class T>
concept plain_scalar = (std::is_arithmetic_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8;

/// A class that writes and reads itself.
template <class T>
concept self_serializing = requires(T& value, byte_writer& writer, byte_reader& reader) {
  std::as_const(value).write(writer);
  value.read(reader);
};

template <class T>
concept hana_struct = boost::hana::Struct<T>::value;

template <class T>
concept tuple_like = requires { std::tuple_size<T>::value; };

/// A standard container that can be built up from its values.
template <class T>
concept container = requires(T& values, typename T::value_type value) {
  values.size();
  values.insert(values.end(), value);
};

/// A container whose bytes in memory are its bytes in a file.
template <class T>
concept flat_container = container<T> && plain_scalar<typename T::value_type> &&
                         !std::same_as<typename T::value_type, bool> && requires(T& values) {
                           values.data();
                           values.resize(0);
                         };

/// A map's entries have a const key, which cannot be read into.
template <class T>
struct readable : std::type_identity<T> {};

template <class Key, class Value>
struct readable<std::pair<Key const, Value>> : std::type_identity<std::pair<Key, Value>> {};

/// Calls `visitor` with every member of a Hana struct, pair, tuple or array.
template <class T, class Visitor>
constexpr auto with_members(T& value, Visitor visitor) {
  if constexpr (tuple_like<std::remove_const_t<T>>) {
    return std::apply(visitor, value);
  } else {
    return boost::hana::unpack(
        boost::hana::accessors_t<std::remove_const_t<T>>{}(),
        [&](auto... each) { return visitor(boost::hana::second(each)(value)...); });
  }
}

template <class T>
constexpr bool is_serializable();

struct all_serializable {
  template <class... Members>
  constexpr auto operator()(Members const&... /*members*/) const {
    return std::bool_constant<(is_serializable<Members>() && ...)>{};
  }
};

template <class T>
constexpr bool is_serializable() {
  if constexpr (!std::default_initializable<T>) {
    return false;
  } else if constexpr (plain_scalar<T> || self_serializing<T>) {
    return true;
  } else if constexpr (hana_struct<T> || tuple_like<T>) {
    return decltype(with_members(std::declval<T&>(), all_serializable{}))::value;
  } else if constexpr (container<T>) {
    return is_serializable<typename readable<typename T::value_type>::type>();
  } else {
    return std::is_empty_v<T>;
  }
}

}  // namespace detail

/// A number; a string, standard container, pair, tuple, array or Hana struct of such types; or a
/// class with `void write(byte_writer&) const` and `void read(byte_reader&)`.
template <class T>
concept serializable = detail::is_serializable<T>();

/// Numbers are little-endian, and a container is a 64-bit count followed by its values.
class byte_writer {
 public:
  template <class... T>
  void operator()(T const&... values) {
    (write(values), ...);
  }
  void raw(void const* data, std::size_t size) {
    if (size != 0) bytes_.append(static_cast<char const*>(data), size);
  }
  [[nodiscard]] std::string const& bytes() const { return bytes_; }

  /// Floats go to `reals`, as doubles, and not among the bytes, for a comparison that allows for
  /// rounding.
  void set_reals_aside(byte_writer& reals) { reals_ = &reals; }

 private:
  template <class T>
  void write(T const& value) {
    if constexpr (std::floating_point<T>) {
      reals_ != nullptr ? set_aside(&value, 1) : raw(&value, sizeof value);
    } else if constexpr (detail::plain_scalar<T>) {
      raw(&value, sizeof value);
    } else if constexpr (detail::self_serializing<T>) {
      value.write(*this);
    } else if constexpr (detail::hana_struct<T> || detail::tuple_like<T>) {
      detail::with_members(value, [this](auto const&... members) { (*this)(members...); });
    } else if constexpr (detail::flat_container<T> || std::same_as<T, std::string_view>) {
      write(std::uint64_t{value.size()});
      if constexpr (std::floating_point<typename T::value_type>) {
        if (reals_ != nullptr) return set_aside(value.data(), value.size());
      }
      raw(value.data(), value.size() * sizeof(typename T::value_type));
    } else if constexpr (detail::container<T>) {
      write(std::uint64_t{value.size()});
      for (typename T::value_type const& each : value) write(each);
    } else {
      write(std::uint8_t{0});  // an empty class: every value takes a byte, which bounds counts
    }
  }

  template <class T>
  [[gnu::noinline]] void set_aside(T const* values, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) (*reals_)(static_cast<double>(values[i]));
  }

  std::string bytes_;
  byte_writer* reals_ = nullptr;
};

/// Reads what a `byte_writer` wrote. Once anything is amiss, `ok()` is false and values read are
/// empty. No count is believed before it is compared with the bytes that are left, and with the
/// limit.
class byte_reader {
 public:
  explicit byte_reader(std::string_view bytes, limits const& most = {})
      : rest_(bytes), most_length_(most.saved_length) {}

  template <class... T>
  void operator()(T&... values) {
    (read(values), ...);
  }
  [[nodiscard]] bool ok() const { return ok_; }
  /// Whether what is amiss is a count above `limits::saved_length`.
  [[nodiscard]] bool is_past_limit() const { return is_past_limit_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  /// For a `read` member that finds its values inconsistent.
  void reject() {
    ok_ = false;
    rest_ = {};
  }

  std::string_view raw(std::size_t size) {
    if (size > rest_.size()) reject();
    std::string_view const taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  /// The count of a container whose values take at least `value_size` bytes each.
  std::size_t count(std::size_t value_size) {
    std::uint64_t claimed = 0;
    read(claimed);
    if (claimed > rest_.size() / value_size) reject();
    if (ok_ && claimed > most_length_) {
      is_past_limit_ = true;
      reject();
    }
    return ok_ ? claimed : 0;
  }

 private:
  void copy_to(void* target, std::size_t size) {
    std::string_view const taken = raw(size);
    if (!taken.empty()) std::memcpy(target, taken.data(), taken.size());
  }

  template <class T>
  void read(T& value) {
    if constexpr (std::same_as<T, bool>) {
      std::uint8_t byte = 0;
      read(byte);
      value = byte != 0;
    } else if constexpr (detail::plain_scalar<T>) {
      value = {};
      copy_to(&value, sizeof value);
    } else if constexpr (std::same_as<T, std::string_view>) {
      value = raw(count(1));
    } else if constexpr (detail::self_serializing<T>) {
      value.read(*this);
    } else if constexpr (detail::hana_struct<T> || detail::tuple_like<T>) {
      detail::with_members(value, [this](auto&... members) { (*this)(members...); });
    } else if constexpr (detail::flat_container<T>) {
      value.resize(count(sizeof(typename T::value_type)));
      copy_to(value.data(), value.size() * sizeof(typename T::value_type));
    } else if constexpr (detail::container<T>) {
      value.clear();
      for (std::size_t left = count(1); left != 0 && ok_; --left) {
        typename detail::readable<typename T::value_type>::type each{};
        read(each);
        value.insert(value.end(), std::move(each));
      }
    } else {
      raw(1);
    }
  }

  std::string_view rest_;
  std::uint64_t most_length_;
  bool ok_ = true;
  bool is_past_limit_ = false;
};

}  // namespace sinter
