#pragma once

#include <sinter/core/error.hpp>
#include <sinter/core/serialize.hpp>

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

namespace sinter::stream {

class archive;

/// How a value goes into a saved position and comes back. Anything `serializable` has one, and so
/// does a class with a member `void transfer(archive&)`. Specialise it for other types.
template <class T>
struct codec {};

template <class T>
concept transferable = requires(archive& saved, T& value) { codec<T>::transfer(saved, value); };

/// A value that a stage can hold while its position is saved.
template <class T>
concept savable = transferable<T> && std::default_initializable<T>;

/// Writes values or reads them back. One `transfer` function does both, so the two cannot disagree.
class archive {
 public:
  /// The version of the format that is written. Every earlier one can be read.
  static constexpr int newest_version = 2;

  /// For saving.
  archive() = default;
  /// For loading.
  explicit archive(std::string_view bytes, int version = newest_version)
      : reader_(bytes), version_(version), loading_(true) {}

  [[nodiscard]] bool loading() const { return loading_; }
  /// Lets a `transfer` leave out what an earlier version did not save.
  [[nodiscard]] int version() const { return version_; }

  template <transferable... Values>
  void operator()(Values&... values) {
    (codec<Values>::transfer(*this, values), ...);
  }

  /// Saves `value`, or when loading returns the one that was saved in its place.
  template <savable T>
  [[nodiscard]] T exchange(T value) {
    (*this)(value);
    return value;
  }

  /// For a parameter that must be the same when the position is resumed.
  [[gnu::noinline]] void expect(std::uint64_t value, std::string_view what) {
    std::uint64_t saved = value;
    transfer_plain(saved);
    if (saved != value) fail({"cannot resume: the position was saved with another ", what});
  }

  /// The same for one that version 1 did not save.
  void expect_since_2(std::uint64_t value, std::string_view what) {
    if (version_ >= 2) expect(value, what);
  }

  /// The length of a container, which cannot exceed the bytes that are left to fill it.
  [[gnu::noinline]] std::size_t transfer_size(std::uint64_t size) {
    if (loading_) {
      size = reader_.count(1);
      require_fit(reader_.ok());
    } else {
      writer_(size);
    }
    return size;
  }

  template <serializable T>
  [[gnu::noinline]] void transfer_plain(T& value) {
    if (loading_) {
      reader_(value);
      require_fit(reader_.ok());
    } else {
      writer_(value);
    }
  }

  /// For a loaded value that the stage could not have saved.
  static void require_fit(bool fits) {
    if (!fits) fail({"cannot resume: the position was saved from a stream of other elements"});
  }

  [[nodiscard]] bool all_read() const { return reader_.at_end(); }
  [[nodiscard]] std::string const& written() const { return writer_.bytes(); }

 private:
  byte_writer writer_;
  byte_reader reader_{{}};
  int version_ = newest_version;
  bool loading_ = false;
};

namespace detail {

using sinter::detail::hana_struct;
using sinter::detail::tuple_like;

template <class Container>
using item_in = typename sinter::detail::readable<typename Container::value_type>::type;

/// Unlike a `serializable` container, it may hold items that cannot be copied.
template <class T>
concept container = requires(T& items, typename T::value_type&& item) {
  items.insert(items.end(), std::move(item));
  items.clear();
};

template <class T>
concept self_transferring = requires(T& value, archive& saved) { value.transfer(saved); };

/// A type that can be saved only by way of its parts: it holds optionals, pointers or cursors.
template <class T>
concept compound = !self_transferring<T> && !serializable<T>;

struct all_transferable {
  template <class... Members>
  std::bool_constant<(transferable<Members> && ...)> operator()(Members&... /*members*/) const {
    return {};
  }
};

template <class T>
concept has_transferable_members =
    (tuple_like<T> || hana_struct<T>) &&
    decltype(sinter::detail::with_members(std::declval<T&>(), all_transferable{}))::value;

}  // namespace detail

template <detail::self_transferring T>
struct codec<T> {
  static void transfer(archive& saved, T& value) { value.transfer(saved); }
};

template <class T>
  requires(!detail::self_transferring<T> && serializable<T>)
struct codec<T> {
  static void transfer(archive& saved, T& value) { saved.transfer_plain(value); }
};

template <savable T>
  requires detail::compound<std::optional<T>>
struct codec<std::optional<T>> {
  static void transfer(archive& saved, std::optional<T>& value) {
    bool const present = saved.exchange(value.has_value());
    if (saved.loading()) value = present ? std::optional<T>(std::in_place) : std::nullopt;
    if (value) saved(*value);
  }
};

template <savable T>
  requires(!std::is_polymorphic_v<T>)
struct codec<std::unique_ptr<T>> {
  static void transfer(archive& saved, std::unique_ptr<T>& value) {
    bool const present = saved.exchange(value != nullptr);
    if (saved.loading()) value = present ? std::make_unique<T>() : nullptr;
    if (value) saved(*value);
  }
};

template <class T>
  requires detail::compound<T> && detail::has_transferable_members<T>
struct codec<T> {
  static void transfer(archive& saved, T& value) {
    sinter::detail::with_members(value, [&](auto&... members) { saved(members...); });
  }
};

template <class T>
  requires detail::compound<T> && detail::container<T> && savable<detail::item_in<T>>
struct codec<T> {
  using item = detail::item_in<T>;

  static void transfer(archive& saved, T& items) {
    std::size_t const size = saved.transfer_size(items.size());
    if (saved.loading()) {
      items.clear();
      for (std::size_t i = 0; i < size; ++i) items.insert(items.end(), saved.exchange(item{}));
      return;
    }
    for (auto& each : items) {
      if constexpr (std::same_as<decltype(each), item&>) {
        saved(each);
      } else if constexpr (requires { typename T::mapped_type; }) {
        typename T::key_type key = each.first;
        saved(key, each.second);
      } else {
        item member_of_set = each;
        saved(member_of_set);
      }
    }
  }
};

}  // namespace sinter::stream
