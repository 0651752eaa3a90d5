#pragma once

#include <sinter/core/copy_text.hpp>
#include <sinter/expr/call.hpp>
#include <sinter/expr/operand.hpp>
#include <sinter/mappers/hash.hpp>

// A cross is text or a hash, and never arithmetic on ids, since those would move when a `refit`
// makes one of the vocabularies larger.

namespace sinter {

struct cross_options {
  /// Set both for a hashed id. Without them the result is text, to give to a vocabulary.
  std::int64_t buckets = 0;
  sinter::hash hash = sinter::hash::unset;
};

namespace detail {

/// Joins tokens as `tf.sparse.cross` does.
struct text_crosser {
  using result = std::string_view;
  static constexpr std::string_view name = "cross";
  static constexpr std::span<attribute const> attributes{};

  template <class... T>
  static result of(workspace& memory, T... tokens) {
    constexpr std::string_view joint = "_X_";
    digit_space digits[sizeof...(T)];
    digit_space* space = digits;
    std::string_view const parts[] = {spelt(tokens, *space++)...};
    std::size_t size = 0;
    for (std::string_view const part : parts) size += part.size() + joint.size();

    char* const start = memory.allocate<char>(size - joint.size(), joint.size());
    char* end = start;
    for (std::string_view const part : parts) {
      end = copy_text(part, end);
      end += joint.copy(end, joint.size());
    }
    return {start, size - joint.size()};
  }
};

/// Hashes tokens together as `tf.sparse.cross_hashed` does, which takes an integer as its own hash.
template <std::int64_t Buckets, hash Hash>
struct hash_crosser {
  using result = hashed_id<Buckets>;
  static constexpr std::string_view name = "cross_hashed";
  static constexpr attribute attributes[] = {{"buckets", Buckets}, {"hash", name_of_hash(Hash)}};

  template <class... T>
  static result of(workspace& /*memory*/, T... tokens) {
    return of_hashes(hash_of(tokens)...);
  }

  template <class... T>
  static void of_blocks(result* ids, T const*... tokens) {
    auto const join_all = [ids](auto const&... hashes) {
      for (std::size_t i = 0; i < block_rows; ++i)
        ids[i] = of_hashes(static_cast<std::uint64_t>(hashes[i])...);
    };
    join_all(hashes_of(tokens)...);
  }

 private:
  static result of_hashes(auto... hashes) {
    std::uint64_t all = 0xDECAFCAFFEU;
    ((all = chained(all, hashes)), ...);
    return id_below<Buckets>(all);
  }

  static auto hashes_of(std::string_view const* tokens) { return hash_block<Hash>(tokens); }
  static auto hashes_of(integer auto const* tokens) { return tokens; }

  template <class T>
  static std::uint64_t hash_of(T token) {
    if constexpr (integer<T>) {
      return static_cast<std::uint64_t>(token);
    } else {
      return hasher<Hash>::of(token);
    }
  }

  static std::uint64_t chained(std::uint64_t so_far, std::uint64_t next) {
    constexpr std::uint64_t odd = 0xC6A4A7935BD1E995U;
    auto const stirred = [](std::uint64_t value) { return value ^ (value >> 47U); };
    std::uint64_t const both = so_far ^ odd ^ (stirred(next * odd) * odd);
    return stirred(stirred(both * odd) * odd);
  }
};

template <class Cell>
list<item_of<Cell>> items_in(Cell const& cell) {
  if constexpr (sequence<Cell>) {
    return {cell.data(), cell.size()};
  } else {
    return {&cell, 1};
  }
}

template <class Crosser, class... Cells>
using cross_result =
    std::conditional_t<(sequence<Cells> || ...), checked<list<typename Crosser::result>>,
                       typename Crosser::result>;

}  // namespace detail

namespace functions {

template <class Crosser, class... Cells>
struct cross
    : row_function<detail::cross_result<Crosser, Cells...>(Cells...), evaluation::guarded> {
  static constexpr std::string_view name = Crosser::name;
  static constexpr std::span<attribute const> attributes = Crosser::attributes;
  static constexpr std::string_view failure = "the row has more than 2^24 combinations";
  static constexpr bool uses_workspace = true;
  static constexpr bool copies_inputs = true;
  static constexpr bool may_be_unknown = false;
  static constexpr bool takes_tokens = true;

  static detail::cross_result<Crosser, Cells...> eval(workspace& memory, Cells const&... cells) {
    if constexpr ((sequence<Cells> || ...)) {
      return of_lists(memory, std::index_sequence_for<Cells...>{}, detail::items_in(cells)...);
    } else {
      return Crosser::of(memory, cells...);
    }
  }

 private:
  using item = typename Crosser::result;

  /// The last list changes fastest.
  template <std::size_t... Index>
  static checked<list<item>> of_lists(workspace& memory, std::index_sequence<Index...> /*all*/,
                                      list<item_of<Cells>>... lists) {
    if ((static_cast<double>(lists.size()) * ...) > 0x1p24) return {{}, false};
    std::size_t const sizes[] = {lists.size()...};
    std::size_t const count = (lists.size() * ...);
    item* const out = memory.allocate<item>(count);
    std::size_t at[sizeof...(Cells)]{};
    for (std::size_t made = 0; made < count; ++made) {
      out[made] = Crosser::of(memory, lists[at[Index]]...);
      for (std::size_t i = sizeof...(Cells); i-- != 0 && ++at[i] == sizes[i];) at[i] = 0;
    }
    return {{out, count}, true};
  }
};

template <std::int64_t Buckets, hash Hash, class... Cells>
struct cross_hashed : cross<detail::hash_crosser<Buckets, Hash>, Cells...> {
  static constexpr std::int64_t cardinality() { return Buckets; }

  static void eval_block(detail::hashed_id<Buckets>* ids, Cells const*... tokens)
    requires(!(sequence<Cells> || ...))
  {
    detail::hash_crosser<Buckets, Hash>::of_blocks(ids, tokens...);
  }
};

}  // namespace functions

/// One feature for the combination of several strings or integers: the text "a_X_b", or with
/// `.buckets` a hashed id. If any is a list, the result is a list of every combination.
template <cross_options Options = cross_options{}, class A, class B, class... More>
constexpr auto cross(A /*a*/, B /*b*/, More... /*more*/) {
  using problem = detail::operand_mistake<"cross", detail::need::tokens, A, B, More...>;
  if constexpr (!std::is_void_v<problem>) {
    return problem{};
  } else if constexpr (Options.buckets == 0 && Options.hash == hash::unset) {
    using joined = functions::cross<detail::text_crosser, cell_t<A>, cell_t<B>, cell_t<More>...>;
    return call<joined, A, B, More...>{};
  } else if constexpr (Options.buckets < 1) {
    return mistake<mistakes::bad_hash_buckets<detail::subject_of<A>, Options.buckets>>{};
  } else if constexpr (!detail::hash_available<Options.hash, A>) {
    return mistake<mistakes::unusable_hash<detail::subject_of<A>, Options.hash>>{};
  } else {
    using hashed = functions::cross_hashed<Options.buckets, Options.hash, cell_t<A>, cell_t<B>,
                                           cell_t<More>...>;
    return call<hashed, A, B, More...>{};
  }
}

}  // namespace sinter
