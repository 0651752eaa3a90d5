#pragma once

#include <sinter/analyzers/ranked_counts.hpp>
#include <sinter/analyzers/token_list.hpp>
#include <sinter/expr/combine.hpp>

namespace sinter {

/// In how many rows each term occurs.
template <class T>
struct document_counts {
  /// Its counts are rows.
  token_list<T> terms;
  /// Those with an empty list too.
  std::int64_t documents = 0;

  template <class Fields>
  void summarize(Fields& fields) const {
    fields("documents", documents)("terms", terms);
  }
  void write(byte_writer& out) const { out(terms, documents); }
  void read(byte_reader& in) { in(terms, documents); }
};

namespace combiners {

template <class T>
struct document_state {
  detail::token_counts<T> terms;
  std::int64_t documents = 0;

  void write(byte_writer& out) const { out(terms, documents); }
  void read(byte_reader& in) { in(terms, documents); }
};

/// It takes rows without repeats.
template <class T>
struct count_documents {
  using State = document_state<T>;
  static constexpr std::string_view name = "document_counts";
  static constexpr int version = 1;
  static constexpr bool order_free = true;

  /// Short rows are gathered, since a table is faster with long runs.
  static void add(State& state, std::span<list<T> const> rows) {
    state.documents += std::ssize(rows);
    T run[detail::token_run];
    std::size_t waiting = 0;
    for (list<T> const row : rows) {
      for (T const term : row) {
        run[waiting] = term;
        if (++waiting == detail::token_run) state.terms.add({run, std::exchange(waiting, 0)});
      }
    }
    state.terms.add({run, waiting});
  }
  static void merge(State& into, State&& from) {
    into.terms.merge(std::move(from.terms));
    into.documents += from.documents;
  }
  static document_counts<T> extract(State const& state) {
    return {detail::ranked_counts<T>(state.terms, state.terms.size(), 0).to_list(),
            state.documents};
  }
};

}  // namespace combiners
}  // namespace sinter
