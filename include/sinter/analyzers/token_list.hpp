#pragma once

#include <sinter/analyzers/token_counts.hpp>
#include <sinter/core/copy_text.hpp>
#include <sinter/core/error.hpp>

#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace sinter {
namespace detail {

/// A token that may get into a vocabulary. Its text belongs to someone else.
template <class T>
struct scored_token {
  T token;
  std::int64_t count = 0;
  /// The summed weights, or the count if there are none.
  double frequency = 0;
  /// What orders the tokens: the mutual information with the labels, or else the frequency.
  double score = 0;
};

/// What a `token_list` holds, apart from the tokens.
struct token_list_shape {
  std::size_t size = 0;
  std::size_t reserved = 0;
  bool has_scores = false;
};

/// A token as a message shows it.
template <class T>
[[gnu::cold]] std::string quoted_token(T token) {
  if constexpr (integer<T>) {
    return std::to_string(token);
  } else {
    constexpr std::size_t longest = 60;
    std::string shown(token.substr(0, longest));
    for (char& each : shown) each = static_cast<unsigned char>(each) < ' ' ? '?' : each;
    return join({"'", shown, token.size() > longest ? "...'" : "'"});
  }
}

}  // namespace detail

/// A vocabulary: a range of tokens, each at its id. `T` is `std::string_view` or an integer.
///
/// The ids here leave no room for OOV buckets. A look-up that has some puts them at
/// `original_size()`, and so gives higher ids to the tokens that `refit` has appended.
template <class T>
class token_list {
 public:
  /// Ids are `int32_t`, and out-of-vocabulary buckets need room too.
  static constexpr std::size_t most_tokens = std::size_t{1} << 30U;

  token_list() = default;
  token_list(token_list const& other)
      : token_list(other.shape_, [&](std::size_t id) { return other.entry(id); }) {
    original_size_ = other.original_size_;
  }
  token_list(token_list&& other) noexcept { swap(other); }
  token_list& operator=(token_list other) noexcept {
    swap(other);
    return *this;
  }
  [[gnu::noinline]] ~token_list() = default;

  /// `entry_at(id)` gives a `scored_token`, whose text is copied at once. See `first_repeat`.
  template <class EntryAt>
  token_list(detail::token_list_shape shape, EntryAt entry_at) {
    if (shape.size > most_tokens)
      fail<undefined_statistic>({"there are more than 2^30 tokens; set .top_k"});
    allocate(shape);
    for (std::size_t id = 0; id < shape.size; ++id) {
      detail::stop_point(id);
      detail::scored_token<T> const given = entry_at(id);
      tokens_.data<T>()[id] = given.token;
      if constexpr (!integer<T>) append_text(given.token);
      counts_.data<std::int64_t>()[id] = given.count;
      if (shape.has_scores) scores_.data<double>()[id] = given.score;
    }
    if constexpr (!integer<T>) point_into_text();
    index();
  }

  [[nodiscard]] std::size_t size() const { return shape_.size; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] T const* begin() const { return tokens_.data<T>(); }
  [[nodiscard]] T const* end() const { return begin() + size(); }
  [[nodiscard]] T const& operator[](std::size_t id) const { return begin()[id]; }

  /// How often each token occurred, by id. It is 0 for a token that the data did not put there.
  [[nodiscard]] std::span<std::int64_t const> counts() const {
    return {counts_.data<std::int64_t>(), size()};
  }
  /// The summed weights or the mutual information, by id. Empty if tokens go by their counts.
  [[nodiscard]] std::span<double const> scores() const {
    return {scores_.data<double>(), shape_.has_scores ? size() : 0};
  }
  /// How many tokens at the start are reserved ones.
  [[nodiscard]] std::size_t reserved_size() const { return shape_.reserved; }
  /// The size before any `refit`.
  [[nodiscard]] std::size_t original_size() const { return original_size_; }

  /// The token's id, or -1.
  [[nodiscard, gnu::always_inline]] std::int32_t id_of(T token) const {
    return static_cast<std::int32_t>(ids_.find(static_cast<detail::map_token<T>>(token)) - 1);
  }

  /// The same, but for text that is not listed, `otherwise(token)`.
  template <class Otherwise>
  [[nodiscard, gnu::always_inline]] std::int32_t id_or(T token, Otherwise otherwise) const {
    if constexpr (std::is_same_v<T, std::string_view>) {
      auto const as_stored = [&](T unknown) __attribute__((always_inline)) {
        return std::int64_t{otherwise(unknown)} + 1;
      };
      return static_cast<std::int32_t>(ids_.find_or(token, as_stored) - 1);
    } else {
      return id_of(token);
    }
  }

  /// `id_of` many tokens, faster.
  void ids_of(std::span<T const> tokens, std::int32_t* ids) const {
    detail::as_map_tokens(tokens, [&](std::size_t first, auto const* run, std::size_t count) {
      ids_.find_ids(run, count, ids + first);
    });
  }

  /// The place of the first token that is listed again later, or `size()`. Whoever makes a list
  /// from outside tokens must refuse one with repeats, whose ids mean nothing.
  [[nodiscard]] std::size_t first_repeat() const {
    if (ids_.size() == size()) return size();
    std::int64_t id = 0;
    while (ids_.find(static_cast<detail::map_token<T>>(begin()[id])) == id + 1) ++id;
    return static_cast<std::size_t>(id);
  }

  /// For `refit`: the earlier tokens come first, as they were, and then the new ones.
  void keep_ids_of(token_list const& earlier) {
    std::vector<std::int32_t> fresh_ids(earlier.size());
    ids_of({earlier.begin(), earlier.size()}, fresh_ids.data());
    std::vector<std::uint8_t> is_kept(size());
    for (std::int32_t const id : fresh_ids) {
      if (id >= 0) is_kept[static_cast<std::size_t>(id)] = 1;
    }
    for (std::size_t id = 0; id < size(); ++id) {
      if (is_kept[id] == 0) fresh_ids.push_back(static_cast<std::int32_t>(id));
    }

    token_list both({fresh_ids.size(), earlier.reserved_size(), shape_.has_scores},
                    [&](std::size_t id) {
                      if (fresh_ids[id] < 0) return detail::scored_token<T>{earlier[id]};
                      return entry(static_cast<std::size_t>(fresh_ids[id]));
                    });
    both.original_size_ = earlier.original_size_;
    swap(both);
  }

  /// Whole arrays, so that reading is a few copies and one pass to build the index.
  void write(byte_writer& out) const {
    out(std::uint64_t{size()}, std::uint64_t{original_size_}, std::uint64_t{shape_.reserved},
        shape_.has_scores);
    out.raw(counts().data(), counts().size_bytes());
    out.raw(scores().data(), scores().size_bytes());
    if constexpr (integer<T>) {
      out.raw(begin(), size() * sizeof(T));
    } else {
      std::vector<std::uint32_t> sizes(size());
      for (std::size_t id = 0; id < size(); ++id)
        sizes[id] = static_cast<std::uint32_t>((*this)[id].size());
      out.raw(sizes.data(), size() * sizeof(std::uint32_t));
      out(std::string_view(text_.data<char>(), text_size_));
    }
  }

  void read(byte_reader& in) {
    detail::token_list_shape shape{in.count(sizeof(std::int64_t))};
    std::uint64_t original_size = 0;
    std::uint64_t reserved = 0;
    in(original_size, reserved, shape.has_scores);
    shape.reserved = reserved;
    if (shape.size > most_tokens || original_size > shape.size || reserved > original_size)
      in.reject();

    *this = {};
    token_list found;
    if (!in.ok() || !found.read_arrays(in, shape)) return in.reject();
    found.original_size_ = original_size;
    swap(found);
  }

 private:
  [[gnu::noinline]] void swap(token_list& other) noexcept {
    std::swap(ids_, other.ids_);
    std::swap(shape_, other.shape_);
    std::swap(original_size_, other.original_size_);
    std::swap(tokens_, other.tokens_);
    std::swap(counts_, other.counts_);
    std::swap(scores_, other.scores_);
    std::swap(text_, other.text_);
    std::swap(text_size_, other.text_size_);
  }

  [[nodiscard]] detail::scored_token<T> entry(std::size_t id) const {
    return {(*this)[id], counts()[id], 0, shape_.has_scores ? scores()[id] : 0};
  }

  [[gnu::noinline]] void allocate(detail::token_list_shape shape) {
    shape_ = shape;
    original_size_ = shape.size;
    tokens_ = detail::buffer(shape.size * sizeof(T));
    counts_ = detail::buffer(shape.size * sizeof(std::int64_t));
    if (shape.has_scores) scores_ = detail::buffer(shape.size * sizeof(double));
  }

  static void fill_from(std::string_view bytes, detail::buffer const& target) {
    if (!bytes.empty()) std::memcpy(target.data(), bytes.data(), bytes.size());
  }

  bool read_arrays(byte_reader& in, detail::token_list_shape shape) {
    allocate(shape);
    fill_from(in.raw(counts_.capacity()), counts_);
    fill_from(in.raw(scores_.capacity()), scores_);
    if constexpr (integer<T>) {
      fill_from(in.raw(tokens_.capacity()), tokens_);
      if (!in.ok()) return false;
    } else {
      std::string_view const sizes = in.raw(size() * sizeof(std::uint32_t));
      std::string_view const text = in.raw(in.count(1));
      if (!in.ok()) return false;
      text_ = detail::buffer(text.size());
      text_size_ = text.size();
      fill_from(text, text_);
      std::size_t used = 0;
      for (std::size_t id = 0; id < size(); ++id) {
        std::size_t const bytes = detail::word_at<std::uint32_t>(sizes.data() + 4 * id);
        if (bytes > text.size() - used) return false;
        tokens_.data<T>()[id] = {text_.data<char>() + used, bytes};
        used += bytes;
      }
      if (used != text.size()) return false;
    }
    index();
    return ids_.size() == size();
  }

  void append_text(std::string_view token) {
    if (token.size() > std::numeric_limits<std::uint32_t>::max())
      fail<undefined_statistic>({"a token has 4 GiB or more"});
    std::size_t const end = text_size_ + token.size();
    if (end >= text_.capacity()) text_.reserve(std::max(2 * end, 8 * size()) + 1, text_size_);
    detail::copy_text(token, text_.data<char>() + std::exchange(text_size_, end));
  }

  /// Once the text has stopped moving.
  void point_into_text() {
    char const* next = text_.data<char>();
    for (T& token : std::span(tokens_.data<T>(), size()))
      token = {std::exchange(next, next + token.size()), token.size()};
  }

  [[gnu::noinline]] void index() {
    std::size_t longest = 0;
    if constexpr (!integer<T>) {
      for (T const token : *this) longest = std::max(longest, token.size());
    }
    ids_.reserve(size(), longest);
    detail::as_map_tokens<T>(
        {begin(), size()}, [&](std::size_t first, auto const* run, std::size_t count) {
          detail::stop_point(first + count - 1);
          std::int64_t values[detail::token_run];
          std::iota(values, values + count, static_cast<std::int64_t>(first) + 1);
          ids_.add(run, count, values);
        });
  }

  /// Each id plus 1, so that an empty slot's 0 gives -1.
  detail::token_map ids_;
  detail::token_list_shape shape_;
  std::size_t original_size_ = 0;
  // Buffers, because a large vocabulary loads much faster into their huge pages.
  detail::buffer tokens_;
  detail::buffer counts_;
  detail::buffer scores_;
  detail::buffer text_;
  std::size_t text_size_ = 0;
};

}  // namespace sinter
