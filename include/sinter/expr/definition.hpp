#pragma once

#include <sinter/expr/pipeline.hpp>

// The way from something fitted back to the pipeline that the user wrote.

namespace sinter::detail {

template <template <class, text...> class Selection, class Features, text... Names>
Features selected_from(Selection<Features, Names...> const& selection);

/// The pipeline behind a plan or a selection.
template <class Features>
constexpr auto find_definition() {
  if constexpr (requires { typename Features::items; }) {
    return found<Features>{};
  } else if constexpr (requires { typename Features::planned; }) {
    return find_definition<typename Features::planned>();
  } else {
    return find_definition<decltype(selected_from(Features{}))>();
  }
}

template <class Features>
using definition_of = typename decltype(find_definition<Features>())::type;

/// The expression behind an output of a fitted pipeline, or the mistake.
template <text Name, class Fitted>
using fitted_output = typename decltype(find_output_expression<Name>(
    typename definition_of<boost::mp11::mp_first<Fitted>>::items{}))::type;

}  // namespace sinter::detail
