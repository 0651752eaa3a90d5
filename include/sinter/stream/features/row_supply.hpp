#pragma once

#include <sinter/core/fingerprint.hpp>
#include <sinter/core/source.hpp>
#include <sinter/io/files/written_files.hpp>
#include <sinter/runtime/any_source.hpp>
#include <sinter/runtime/source_check.hpp>
#include <sinter/stream/features/row_place.hpp>
#include <sinter/stream/features/row_walker.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace sinter::stream::detail {

/// What `rows` knows of its source. All passes share it.
class row_supply : public scan_parts, public row_locator {
 public:
  using scan_parts::scan_parts;

  /// A hash that a copy of the source shares, on any machine.
  [[nodiscard, gnu::cold]] std::uint64_t stamp() const {
    fingerprint hash = file_stamp();
    for (column_spec const& spec : columns) hash = mix(hash, fingerprint_of(spec.name));
    return is_in_memory ? mix(hash, row_walker(*this).hash_sample()) : hash;
  }

  /// Keeps a target from replacing any of the files, even one that the pass does not reach.
  virtual void guard_files() const = 0;

  /// The first part that can be opened tells.
  [[nodiscard, gnu::cold]] bool trims_text() const {
    for (std::size_t part = 0; part < count && !one_shot && !is_in_memory && !was_opened; ++part) {
      try {
        static_cast<void>(open(part));
      } catch (error const&) {  // NOLINT(bugprone-empty-catch): reading the part will report it
      }
    }
    return has_trimmed;
  }

  [[nodiscard, gnu::cold]] std::string locate(std::uint64_t row) const final {
    try {
      row_walker walker(*this);
      walker.skip_to(row);
      return walker.advance() ? walker.locate() : std::string();
    } catch (error const&) {
      return {};
    }
  }

 private:
  [[nodiscard]] virtual std::uint64_t file_stamp() const = 0;
};

/// One of the library's formats: a list of files, which is cheap to copy and owns all it needs.
template <class Source>
concept file_backed = requires(Source const& source) { source.content_stamp(); };

template <class Source>
concept made_of_parts =
    scannable<typename decltype(std::declval<Source const&>().parts())::value_type>;

template <class Source>
struct parts_of {
  explicit parts_of(Source const& /*whole*/) {}
};

template <made_of_parts Source>
struct parts_of<Source> {
  explicit parts_of(Source const& whole) : each(whole.parts()) {}

  decltype(std::declval<Source const&>().parts()) each;
};

template <class Source>
class supply_of final : public row_supply {
 public:
  supply_of(std::shared_ptr<Source const> source, std::span<column_spec const> wanted)
      : row_supply(wanted), source_(std::move(source)), parts_(*source_) {
    one_shot = requires { requires Source::one_shot; };
    is_in_memory = sinter::detail::in_memory<std::remove_cvref_t<scanned>>;
    are_files = made_of_parts<Source>;
    if constexpr (made_of_parts<Source>) count = parts_.each.size();
  }

  /// A scan may refer to the view that opened it, so the view stays here.
  using scanned = decltype(sinter::detail::as_scannable(std::declval<Source const&>()));

  void guard_files() const override {
    if constexpr (file_backed<Source> && made_of_parts<Source>) {
      if (!sinter::detail::written_file::any()) return;
      for (auto const& part : parts_.each) {
        try {
          static_cast<void>(part.identity());
        } catch (error const&) {  // NOLINT(bugprone-empty-catch): the target remembers a refusal
        }
      }
    }
  }

 private:
  [[nodiscard]] std::unique_ptr<scan> open_part([[maybe_unused]] std::size_t part) const override {
    if constexpr (made_of_parts<Source>) {
      return parts_.each[part].open(columns);
    } else {
      return view_.open(columns);
    }
  }

  [[nodiscard]] std::uint64_t file_stamp() const override {
    if constexpr (file_backed<Source>) return source_->content_stamp();
    return 0;
  }

  std::shared_ptr<Source const> source_;
  scanned view_ = sinter::detail::as_scannable(*source_);
  parts_of<Source> parts_;
};

}  // namespace sinter::stream::detail
