#pragma once

#include <sinter/core/source.hpp>

namespace sinter::detail {

template <class Source>
concept in_memory = columnar<Source> || Source::is_in_memory;

template <class Source>
concept read_once = Source::one_shot;

/// A source with its type erased.
struct any_source {
  void const* source;
  std::unique_ptr<scan> (*open)(void const* source, std::span<column_spec const> columns,
                                std::span<column_spec const> pipeline_columns);
  bool is_columnar = false;
  /// Reading it again costs little, and its extent is exact.
  bool is_in_memory = false;
  bool is_read_once = false;

  /// 0 if the source is not in memory, where opening it only to ask may cost much.
  [[nodiscard]] std::uint64_t rows_in_memory() const {
    return is_in_memory ? open(source, {}, {})->extent().rows : 0;
  }

  /// It will be asked only for columns of `Types`.
  template <type_set Types = all_types, scannable Source>
  static any_source of(Source const& given) {
    if constexpr (opens_by_type<Source>) {
      return {&given, &open_only<Source, Types>, columnar<Source>, in_memory<Source>,
              read_once<Source>};
    } else {
      return {&given, &open_any<Source>, columnar<Source>, in_memory<Source>, read_once<Source>};
    }
  }

 private:
  template <class Source>
  static std::unique_ptr<scan> open_any(void const* erased, std::span<column_spec const> columns,
                                        [[maybe_unused]] std::span<column_spec const> all) {
    if constexpr (laid_out_by_columns<Source>) {
      return static_cast<Source const*>(erased)->open(columns, all);
    } else {
      return static_cast<Source const*>(erased)->open(columns);
    }
  }

  template <class Source, type_set Types>
  static std::unique_ptr<scan> open_only(void const* erased, std::span<column_spec const> columns,
                                         [[maybe_unused]] std::span<column_spec const> all) {
    if constexpr (laid_out_by_columns<Source>) {
      return static_cast<Source const*>(erased)->template open<Types>(columns, all);
    } else {
      return static_cast<Source const*>(erased)->template open<Types>(columns);
    }
  }
};

}  // namespace sinter::detail
