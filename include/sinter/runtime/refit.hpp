#pragma once

#include <sinter/runtime/fit.hpp>

namespace sinter {

/// Fits the pipeline of `earlier` again, on `source` alone and with the same params. Every token of
/// a vocabulary keeps its id, and new tokens get new ids. `earlier` is not changed.
template <class Features, class Source>
[[nodiscard]] auto refit(basic_fitted<Features> const& earlier, Source const& source,
                         run_options const& options = {})
    -> detail::unless<
        detail::source_mistake<
            Source, detail::columns_by<detail::plan_for<Features>, detail::columns_to_fit>,
            detail::count_scans(detail::plan_for<Features>::table)>,
        basic_fitted<Features>> {
  if constexpr (reported<decltype(refit(earlier, source))>) {
    return {};
  } else {
    using plan = detail::plan_for<Features>;
    detail::statistics values = detail::start_of_refit<plan>(earlier.statistics());
    detail::run_fit<plan>(values, source, options,
                          detail::earlier_fit::of<plan>(earlier.statistics()));
    return basic_fitted<Features>(std::move(values));
  }
}

}  // namespace sinter
