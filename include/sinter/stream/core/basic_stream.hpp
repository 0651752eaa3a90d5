#pragma once

#include <sinter/graph/rewrite.hpp>
#include <sinter/stream/core/assemble.hpp>
#include <sinter/stream/core/iterator.hpp>
#include <sinter/stream/core/shape.hpp>
#include <sinter/stream/features/as_source.hpp>
#include <sinter/stream/passes/all.hpp>

#include <boost/hana/basic_tuple.hpp>

#include <atomic>
#include <iterator>
#include <memory>
#include <ranges>
#include <utility>

namespace sinter::stream {
namespace detail {

/// Numbers the iterations of a stream that draws at random. Copies of the stream, and streams built
/// on it, share the count, so that none of them sees the same shuffle twice.
class epoch_counter {
 public:
  void start_counting() {
    if (!next_) next_ = std::make_shared<std::atomic<std::uint64_t>>(0);
  }
  void share_with(epoch_counter const& other) {
    if (!next_) next_ = other.next_;
  }
  [[nodiscard]] std::uint64_t take() const { return next_ ? next_->fetch_add(1) : 0; }
  [[nodiscard]] std::uint64_t upcoming() const { return next_ ? next_->load() : 0; }
  void continue_after(std::uint64_t epoch) const {
    if (next_) next_->store(epoch + 1);
  }

 private:
  std::shared_ptr<std::atomic<std::uint64_t>> next_;
};

template <class Shape>
struct executed_graph
    : found<typename sinter::detail::rewriting_of<
          written_graph<Shape>, std::remove_const_t<decltype(passes::all)>>::graph> {};

template <class Graph, int Slots>
struct executed_graph<planned<Graph, Slots>> : found<Graph> {};

/// The last stage of what iterating `source` executes.
template <class Stream>
auto stage_of(Stream const& source) {
  return detail::assemble<typename executed_graph<typename Stream::shape>::type>(source.values());
}

template <class Stream>
using stage_type = decltype(detail::stage_of(std::declval<Stream const&>()));

template <class Stream>
using iterator_of =
    iterator<stage_type<Stream>, structure_of(executed_graph<typename Stream::shape>::type::table),
             typename Stream::facts::obstacle>;

}  // namespace detail

/// A recipe for a sequence of elements: a graph in the type, and a tuple of run-time values. It is
/// cheap to copy, and each iterator starts afresh.
template <class Shape, class Facts, class Values>
class basic_stream : public detail::source_face<basic_stream<Shape, Facts, Values>, Facts> {
 public:
  using is_stream = void;
  using shape = Shape;
  using facts = Facts;
  using value_tuple = Values;
  using element = typename Facts::element;

  basic_stream(Values values, detail::epoch_counter epochs)
      : values_(std::move(values)), epochs_(std::move(epochs)) {}

  /// Starts the next epoch.
  [[nodiscard, gnu::always_inline]] auto begin() const { return begin(epochs_.take()); }
  /// Starts the given epoch, and leaves the count of epochs alone.
  [[nodiscard, gnu::always_inline]] auto begin(std::uint64_t epoch) const {
    return detail::iterator_of<basic_stream>(detail::stage_of(*this), epoch);
  }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

  /// An iterator that goes on where another was saved. Later epochs follow the saved one.
  [[nodiscard]] auto resume(position const& saved) const
    requires std::is_void_v<typename Facts::obstacle>
  {
    detail::iterator_of<basic_stream> resumed(detail::stage_of(*this), detail::unsealed(saved));
    epochs_.continue_after(resumed.epoch());
    return resumed;
  }
  template <class Cause = typename Facts::obstacle>
  typename Cause::reported_as resume(position const& /*saved*/) const {
    return {};
  }

  [[nodiscard]] stream::cardinality cardinality() const { return detail::stage_of(*this).size(); }

  /// Indexed by the slots of the graph's nodes.
  [[nodiscard]] Values const& values() const { return values_; }
  [[nodiscard]] detail::epoch_counter const& epochs() const { return epochs_; }

 private:
  Values values_;
  detail::epoch_counter epochs_;
};

template <class T>
concept any_stream = requires { typename std::remove_cvref_t<T>::is_stream; };

namespace detail {

template <class Stream, class Graph>
using planned_stream = basic_stream<
    planned<Graph, static_cast<int>(boost::mp11::mp_size<typename Stream::value_tuple>::value)>,
    typename Stream::facts, typename Stream::value_tuple>;

}  // namespace detail
}  // namespace sinter::stream

namespace sinter {

template <class Shape, class Facts, class Values>
struct graph_for<stream::basic_stream<Shape, Facts, Values>>
    : stream::detail::graph_of_shape<Shape> {};

/// The stream that iterating `source` executes.
template <stream::any_stream Stream>
auto plan(Stream const& source) {
  using graph = typename stream::detail::executed_graph<typename Stream::shape>::type;
  return stream::detail::planned_stream<Stream, graph>(source.values(), source.epochs());
}

/// `source` after these passes and no others. Iterating the result executes it as it stands.
template <stream::any_stream Stream, class Passes>
  requires std::is_void_v<typename detail::rewriting_of<Stream, Passes>::mistake>
auto plan(Stream const& source, Passes passes) {
  using graph = decltype(rewrite(source, passes));
  return stream::detail::planned_stream<Stream, graph>(source.values(), source.epochs());
}

template <stream::any_stream Stream, class Passes>
  requires(!std::is_void_v<typename detail::rewriting_of<Stream, Passes>::mistake>)
auto plan(Stream const& /*source*/, Passes /*passes*/) ->
    typename detail::rewriting_of<Stream, Passes>::mistake {
  return {};
}

}  // namespace sinter

template <class Shape, class Facts, class Values>
inline constexpr bool std::ranges::enable_view<sinter::stream::basic_stream<Shape, Facts, Values>> =
    true;

template <class Shape, class Facts, class Values>
inline constexpr bool
    std::ranges::enable_borrowed_range<sinter::stream::basic_stream<Shape, Facts, Values>> = true;
