#pragma once

#include <sinter/stream/core/op.hpp>
#include <sinter/stream/core/upstream.hpp>

#include <boost/hana/at.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace sinter::stream {
namespace detail {

/// Where a cache keeps its elements. An adaptor does not know their type, hence the `void`.
class cache_store {
 public:
  template <class T>
  [[nodiscard]] std::shared_ptr<std::vector<T>> contents() {
    std::scoped_lock const lock(mutex_);
    return std::static_pointer_cast<std::vector<T>>(contents_);
  }
  void keep(std::shared_ptr<void> complete) {
    std::scoped_lock const lock(mutex_);
    contents_ = std::move(complete);
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<void> contents_;
};

/// Notices the rows that the stages before a cache drop and log themselves.
struct failure_relay final : failure_log {
  explicit failure_relay(failure_log* later) : next(later) {}

  void record(std::exception const& failure) override {
    has_seen_one = true;
    next->record(failure);
  }
  [[nodiscard]] bool wants_message() const override { return next->wants_message(); }

  failure_log* next;
  std::atomic<bool> has_seen_one = false;
};

template <class Input, class Store>
struct cache_stage {
  using element = yielded<Input>;
  using unsaved = first_unsavable<element>;
  static constexpr properties removes = single_pass;

  Input input;
  std::shared_ptr<cache_store> store;

  /// Replays `items` if the store had them at the first pull, and otherwise fills them.
  class cursor {
   public:
    cursor(cache_stage stage, context from) : stage_(std::move(stage)), from_(from) {
      if (from.failures.log == nullptr) return;
      relay_ = std::make_unique<failure_relay>(from.failures.log);
      from_.failures.log = relay_.get();
    }

    std::optional<element> next() { return next_by_push<element>(*this); }

    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      if (!items_) start(stage_.store->template contents<element>());
      if (input_) return fill(*input_, most, sink);
      throw_if_stopped(from_.stop);
      if (index_ >= items_->size()) return false;
      auto const copy = [items = items_->cbegin()](std::uint64_t at) {
        return element(items[static_cast<std::ptrdiff_t>(at)]);
      };
      push_items(index_, items_->size(), most, copy, sink);
      return true;
    }

    /// The elements go with the position, as the program that resumes has an empty store.
    void transfer(archive& saved) {
      std::shared_ptr<std::vector<element>> const whole = transfer_items(saved);
      if (saved.version() >= 2) transfer_checks(saved);
      if (whole) stage_.store->keep(whole);
    }

   private:
    void transfer_checks(archive& saved) {
      if (relay_ && relay_->has_seen_one) flawless_ = false;
      saved(flawless_);
      // The input is not being read, but must still be the one that the position was saved on.
      if constexpr ((properties_of<Input> & single_pass) == 0) {
        if (input_) return;
        cursor_of<Input> unread = stage_.input.open(from_);
        saved(unread);
      }
    }

    /// Returns the items if it has loaded a whole pass.
    std::shared_ptr<std::vector<element>> transfer_items(archive& saved) {
      bool const started = saved.exchange(items_ != nullptr);
      bool const filling = saved.exchange(input_.has_value());
      auto items = started ? items_ : stage_.store->template contents<element>();
      if (!saved.exchange(items != nullptr)) return nullptr;
      if (saved.loading()) items = std::make_shared<std::vector<element>>();
      saved(*items, index_, flawless_);
      if (saved.loading()) {
        if (started) items_ = items;
        if (filling) input_.emplace(stage_.input.open(from_));
      }
      if (input_) saved(*input_);
      return saved.loading() && !filling && flawless_ ? items : nullptr;
    }

    void start(std::shared_ptr<std::vector<element>> complete) {
      if (!complete) input_.emplace(stage_.input.open(from_));
      items_ = complete ? std::move(complete) : std::make_shared<std::vector<element>>();
    }

    template <class Sink>
    bool fill(cursor_of<Input>& input, std::uint64_t most, Sink& sink) {
      std::vector<element>& items = *items_;
      bool const keeps = flawless_;
      bool pulling = true;
      bool is_whole = keeps;
      at_exit const note_failure([&] { flawless_ = is_whole && !pulling; });
      bool const more = push_from(input, most, [&](element&& arrived) {
        if (keeps) items.push_back(arrived);
        pulling = false;
        sink(std::move(arrived));
        pulling = true;
      });
      pulling = false;
      if (more) return true;
      is_whole = keeps && !(relay_ && relay_->has_seen_one);
      if (is_whole) stage_.store->keep(items_);
      index_ = items.size();
      input_.reset();
      return false;
    }

    cache_stage stage_;
    context from_;
    std::unique_ptr<failure_relay> relay_;
    std::shared_ptr<std::vector<element>> items_;
    std::optional<cursor_of<Input>> input_;
    std::uint64_t index_ = 0;
    /// A pass in which an element failed is not kept: replaying it would hide the failure.
    bool flawless_ = true;
  };

  cursor open(context from) const { return {*this, from}; }
  cardinality size() const {
    auto const complete = store->template contents<element>();
    return complete ? cardinality(complete->size()) : input.size();
  }
};

}  // namespace detail

namespace ops {

struct cache : detail::stage_op<"cache", 1, "store">, detail::binds<detail::cache_stage> {
  template <class Input, class Store>
  using mistake = detail::copy_mistake<detail::yielded<Input>>;

  template <class Parameters, class Input>
  static void prepare(Parameters& parameters, Input /*input*/) {
    boost::hana::at_c<0>(parameters) = std::make_shared<detail::cache_store>();
  }
};

}  // namespace ops

/// Keeps the elements in memory once a pass has run to its end, and replays them from then on.
inline auto cache() { return detail::adapt<ops::cache>(std::shared_ptr<detail::cache_store>()); }

}  // namespace sinter::stream
