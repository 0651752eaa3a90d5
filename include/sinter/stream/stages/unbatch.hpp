#pragma once

#include <sinter/stream/core/op.hpp>

#include <cstdint>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

namespace sinter::mistakes {

template <class Element>
struct not_a_batch {
  static_assert(accepts_type<Element>,
                "sinter: unbatch needs elements that are ranges, such as those of batch");
};

}  // namespace sinter::mistakes

namespace sinter::stream {
namespace detail {

template <class Input>
struct unbatch_stage {
  using element =
      typename sinter::detail::readable<std::ranges::range_value_t<yielded<Input>>>::type;
  using unsaved = first_unsavable<element>;
  static constexpr properties adds = places_by_value;

  Input input;

  struct cursor {
    cursor_of<Input> input;
    bool is_zipped;
    std::vector<element> items{};
    std::uint64_t index = 0;

    std::optional<element> next() {
      if (!has_items()) return std::nullopt;
      return std::optional<element>(std::in_place, std::move(items[index++]));
    }
    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      if (!has_items()) return false;
      auto const take = [first = items.begin()](std::uint64_t at) {
        return element(std::move(first[static_cast<std::ptrdiff_t>(at)]));
      };
      push_items(index, items.size(), most, take, sink);
      return true;
    }

    bool has_items() {
      while (index >= items.size()) {
        if constexpr (requires { input.recycle(items); }) {
          input.recycle(items);
          items.clear();
          index = 0;
        }
        std::optional<yielded<Input>> batch = regrouping(is_zipped, [&] { return input.next(); });
        if (!batch) return false;
        index = 0;
        load(*batch);
      }
      return true;
    }

    void load(yielded<Input>& batch) {
      if constexpr (std::same_as<yielded<Input>, std::vector<element>>) {
        items = std::move(batch);
      } else {
        items.clear();
        for (auto&& item : batch) {
          if constexpr (std::ranges::view<yielded<Input>>) {
            items.emplace_back(std::forward<decltype(item)>(item));  // it belongs to someone else
          } else {
            items.emplace_back(std::move(item));
          }
        }
      }
    }

    void transfer(archive& saved) {
      items.erase(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(index));
      index = 0;
      saved(items, input);
    }
  };

  cursor open(context from) const {
    return {input.open(from.wanting(unbounded)), from.failures.is_zipped()};
  }
  cardinality size() const { return unknown; }
};

}  // namespace detail

namespace ops {

struct unbatch : detail::stage_op<"unbatch", 1>, detail::binds<detail::unbatch_stage> {
  template <class Input>
  using mistake = detail::mistake_if<!std::ranges::input_range<detail::yielded<Input>>,
                                     mistakes::not_a_batch<detail::yielded<Input>>>;
};

}  // namespace ops

/// The items of each element, one by one.
inline auto unbatch() { return detail::adapt<ops::unbatch>(); }

}  // namespace sinter::stream
