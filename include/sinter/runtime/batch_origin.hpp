#pragma once

#include <sinter/runtime/recognise.hpp>
#include <sinter/runtime/source_check.hpp>

namespace sinter::detail {

/// Whether the rows of one transform are those that were fitted, and which.
class batch_origin {
 public:
  /// What is known of the rows before they are looked at.
  enum class kind : std::uint8_t { unknown, new_rows, just_fitted, numbered };

  batch_origin(kind known, statistics const& fitted, tile_kernels const& kernels, any_source source,
               run_options const& options) {
    if (known == kind::just_fitted) {
      training_ = &rows_in_fitted_order;
    } else if (known != kind::new_rows && kernels.recognise != nullptr) {
      found_ = kernels.recognise(fitted, source, known == kind::numbered, options);
      if (known == kind::numbered) own_.numbers = found_.data();
      if (known == kind::unknown) own_.part_starts = {found_.begin(), found_.end()};
      if (!found_.empty()) training_ = &own_;
    }
  }
  batch_origin(batch_origin const&) = delete;
  batch_origin& operator=(batch_origin const&) = delete;
  ~batch_origin() = default;

  /// Null for new rows.
  [[nodiscard]] training_rows const* training() const { return training_; }

 private:
  growable<std::uint64_t> found_;
  training_rows own_;
  training_rows const* training_ = nullptr;
};

template <class Source>
struct unwrapped : found<Source> {
  static Source const& from(Source const& source) { return source; }
};

template <class Source>
struct unwrapped<new_rows_of<Source>> : found<std::remove_cvref_t<Source>> {
  static auto const& from(new_rows_of<Source> const& wrapper) { return wrapper.source; }
};

template <class Source>
using scanned_type = std::remove_cvref_t<decltype(as_scannable(std::declval<Source const&>()))>;

/// What the type of a source says of its rows.
template <class Plan, class Source>
constexpr batch_origin::kind origin_of() {
  using enum batch_origin::kind;
  if constexpr (!differs_in_training<Plan> || !source_like<Source>) {
    return new_rows;
  } else {
    return has_fitted_rows<scanned_type<Source>> ? numbered : unknown;
  }
}

}  // namespace sinter::detail
