#pragma once

// Makes each case a Python class, and a trial of its batch, row and stream interfaces on an Arrow
// table. A run named "row by hand" or "stream by hand" is the plain loop beside that interface.

#include <sinter/interop/python.hpp>

#include "columns.hpp"
#include "results.hpp"

#include <benchmark/benchmark.h>
#include <pybind11/functional.h>
#include <sinter/stream.hpp>

#include <map>

namespace bench::width {

namespace py = pybind11;

/// Each reference that a run holds is to something in `kept`.
struct trial {
  std::map<std::string, std::function<void()>> runs;
  std::string digest;
  /// The capsule of an Arrow stream for a mapper, and a list of numbers for an analyzer.
  std::function<py::object()> batch_result;
  std::vector<std::shared_ptr<void>> kept;

  template <class T>
  T& keep(T value) {
    kept.push_back(std::make_shared<T>(std::move(value)));
    return *static_cast<T*>(kept.back().get());
  }

  [[nodiscard]] double seconds(std::string const& name, int repeats) const {
    auto const& run = runs.at(name);
    auto const start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; ++i) run();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
};

/// The work must be done, and nothing can be carried over from one row to the next.
template <class T>
[[gnu::always_inline]] inline void consume(T const& value) {
  if constexpr (requires { value.has_value(); }) {
    consume(value.has_value());
    if (value) consume(*value);
  } else if constexpr (std::ranges::contiguous_range<T>) {
    consume(value.data());
    consume(value.size());
  } else {
    T copy = value;
    benchmark::DoNotOptimize(copy);
  }
}

inline void require(bool agrees, std::string const& what) {
  if (!agrees) throw std::runtime_error(what + " gives another result");
}

/// Up to `limit` rows of these columns, each with its own strings and lists.
template <class... Columns>
[[gnu::noinline]] auto first_rows(sn::arrow_source const& source, std::size_t limit,
                                  Columns... columns) {
  auto all = sn::stream::rows(source, columns...);
  std::vector<std::ranges::range_value_t<decltype(all)>> rows;
  rows.reserve(std::min(limit, source.size()));
  for (auto&& row : all) {
    if (rows.size() == limit) break;
    rows.push_back(std::move(row));
  }
  return rows;
}

template <class Function, class Row>
[[gnu::always_inline]] inline decltype(auto) on_cells(Function& function, Row const& row) {
  return boost::hana::unpack(row.fields, [&](auto const&... fields) -> decltype(auto) {
    return function(fields.value...);
  });
}

template <class X, class Fitted, class Row>
[[gnu::always_inline]] inline auto serve(Fitted const& fitted, Row const& row,
                                         [[maybe_unused]] sn::workspace& memory) {
  if constexpr (std::ranges::range<sn::cell_t<X>>) {
    return sn::get<"out">(fitted(row, memory));
  } else {
    return sn::get<"out">(fitted(row));
  }
}

/// A stream's elements own their text and lists, in memory that is used again. So must the loop's.
template <class Owned, class Result>
[[gnu::always_inline]] inline void consume_as(Owned& kept, Result const& result) {
  if constexpr (std::is_trivially_copyable_v<Owned>) {
    consume(Owned(result));
  } else if constexpr (std::ranges::range<Owned> && !std::is_same_v<Owned, std::string>) {
    kept.assign(result.begin(), result.end());
    consume(kept);
  } else {
    consume(kept = result);
  }
}

/// A stream of rows that point into `rows`, as a plain loop would not copy them either.
template <class Rows, class... Columns>
auto lent(Rows const& rows, Columns... /*columns*/) {
  return sn::stream::range(std::ssize(rows)) | sn::stream::map([first = rows.data()](auto i) {
           constexpr auto view = [](auto const&... cells) {
             return sn::row((Columns{} = cells)...);
           };
           return on_cells(view, first[i]);
         });
}

template <class X, class Fitted, class Rows, class ByHand, class... Columns>
void add_row_runs(trial& made, Fitted const& fitted, Rows const& rows, ByHand& by_hand,
                  Columns... columns) {
  auto const streamed = [&, columns...] {
    return lent(rows, columns...) | sn::stream::transform(fitted, sn::new_rows);
  };
  using owned = decltype(sn::get<"out">(*streamed().begin()));
  auto const memory = std::make_shared<sn::workspace>();

  std::size_t checked = 0;
  for (auto const& element : streamed()) {
    auto const& row = rows[checked++];
    auto const& expected = on_cells(by_hand, row);
    require(agree(serve<X>(fitted, row, *memory), expected), "the row path");
    require(agree(sn::get<"out">(element), expected), "the stream");
    if (checked == 20'000) break;
  }

  made.runs["row"] = [&, memory] {
    for (auto const& row : rows) consume(serve<X>(fitted, row, *memory));
  };
  made.runs["row by hand"] = [&] {
    for (auto const& row : rows) consume(on_cells(by_hand, row));
  };
  made.runs["stream"] = [streamed] {
    for (auto&& element : streamed()) consume(boost::hana::at_c<0>(element.fields).value);
  };
  made.runs["stream by hand"] = [&] {
    owned kept{};
    for (auto const& row : rows) consume_as(kept, on_cells(by_hand, row));
  };
}

template <class Table>
py::object capsule_of(Table table) {
  ArrowArrayStream stream{};
  sn::to_arrow(std::move(table), &stream);
  return sn::detail::python::capsule_of(stream);
}

/// In place of a plain loop: the analyzer's stream stands beside its library peer.
struct no_loop {};

class suite {
 public:
  /// Fills a trial for a source, of which the row path takes at most so many rows.
  using prepare = std::function<void(trial&, sn::arrow_source const&, std::size_t)>;

  explicit suite(py::module_& module) : module_(module) {
    py::class_<trial>(module, "Trial", py::module_local())
        .def_readonly("digest", &trial::digest)
        .def("batch_result", [](trial const& self) { return self.batch_result(); })
        .def("has", [](trial const& self, std::string const& run) { return self.runs.count(run); })
        .def("seconds", &trial::seconds);
    module.attr("cases") = py::dict();
  }

  /// `by_hand(fitted)`, or `by_hand(fitted, source)`, gives the function of the cells of `columns`
  /// that a person would write.
  template <class X, class ByHand, class... Columns>
  void fitted_mapper(char const* name, X mapped, ByHand const& by_hand, Columns... columns) {
    constexpr auto features = sn::pipeline(sn::output<"out">(mapped));
    add(name, features, [=](trial& made, sn::arrow_source const& source, std::size_t limit) {
      auto const& fitted = made.keep(sn::fit(features, source));
      made.digest = fitted.digest();
      auto& table = made.keep(sn::table<decltype(features)>());
      auto const batch = made.runs["batch"] = [&source, &table, features] {
        if constexpr (X::op::info.differs_in_training) {
          table = sn::fit_transform(features, source).second;
        } else {
          sn::fit(features, source).transform(source, table);
        }
      };
      made.batch_result = [batch, &table] {
        batch();
        return capsule_of(std::move(table));
      };
      auto const& rows = made.keep(first_rows(source, limit, columns...));
      if constexpr (requires { by_hand(fitted, source); }) {
        add_row_runs<X>(made, fitted, rows, made.keep(by_hand(fitted, source)), columns...);
      } else {
        add_row_runs<X>(made, fitted, rows, made.keep(by_hand(fitted)), columns...);
      }
    });
  }

  /// The same if `by_hand` is that function itself.
  template <class X, class ByHand, class... Columns>
  void mapper(char const* name, X mapped, ByHand const& by_hand, Columns... columns) {
    fitted_mapper(name, mapped, [=](auto const& /*fitted*/) { return by_hand; }, columns...);
  }

  /// `by_hand` is `no_loop`, or takes the cells of each row and then gives its `result()`.
  template <class X, class ByHand, class... Columns>
  void analyzer(char const* name, X statistic, ByHand by_hand, Columns... columns) {
    constexpr auto features = sn::pipeline(sn::keep(statistic));
    add(name, features, [=](trial& made, sn::arrow_source const& source, std::size_t /*limit*/) {
      auto const& rows = made.keep(first_rows(source, source.size(), columns...));
      auto const streamed = [&rows, features, columns...] {
        return sn::fit(features, lent(rows, columns...));
      };
      auto const fitted = sn::fit(features, source);
      made.digest = fitted.digest();
      require(streamed().digest() == made.digest, "the stream");

      std::vector<double> numbers;
      append_numbers(numbers, fitted.value(statistic));
      made.batch_result = [numbers] { return py::cast(numbers); };
      made.runs["batch"] = [&source, features] { std::ignore = sn::fit(features, source); };
      made.runs["stream"] = [streamed] { streamed(); };
      if constexpr (!std::is_same_v<ByHand, no_loop>) {
        auto const loop = [&rows, by_hand] {
          ByHand state = by_hand;
          for (auto const& row : rows) on_cells(state, row);
          return static_cast<double>(state.result());
        };
        require(agree(numbers[0], loop()), "the plain loop");
        made.runs["stream by hand"] = [loop] { consume(loop()); };
      }
    });
  }

  template <class Features>
  void add(char const* name, Features features, prepare fill) {
    sn::python::bind(module_, name, features);
    py::set columns;
    for (std::string_view const column : sn::inputs_of(features)) columns.add(column);
    for (std::string_view const column : sn::fit_inputs_of(features)) columns.add(column);
    publish(name, columns, std::move(fill));
  }

 private:
  void publish(char const* name, py::set const& columns, prepare fill) {
    py::cpp_function const start(
        [fill = std::move(fill)](py::capsule const& table, std::size_t limit) {
          trial made;
          fill(made, made.keep(sn::from_arrow(table.get_pointer<ArrowArrayStream>())), limit);
          return made;
        });
    module_.attr("cases")[name] = py::make_tuple(columns, start);
  }

  py::module_ module_;
};

}  // namespace bench::width
