#pragma once

#include <sinter/core/source.hpp>
#include <sinter/io/common/name_index.hpp>
#include <sinter/io/tfrecord/framing.hpp>
#include <sinter/io/tfrecord/wire.hpp>

#include <algorithm>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace sinter::detail::tfrecord {

/// A file has no schema, so a misspelt optional column would be missing in every row. This looks
/// through the records until it has met every name, which the first few nearly always settle.
class name_watch {
 public:
  explicit name_watch(std::span<column_spec const> wanted) : wanted_(wanted), index_(wanted) {
    for (column_spec const& spec : wanted) {
      is_awaited_.push_back(spec.optional);
      awaited_ += spec.optional ? 1 : 0;
    }
  }

  void look_at(record_block const& block) {
    for (std::size_t i = 0; i < block.size() && awaited_ != 0; ++i)
      look_at(block.unchecked_record(i));
  }

  void look_at(std::string_view record) {
    memory_.clear();
    try {
      for_each_feature(record, memory_,
                       [&](std::string_view name, std::string_view /*feature*/) { meet(name); });
    } catch (protozero::exception const&) {  // NOLINT(bugprone-empty-catch): the parser tells
    }
  }

  [[nodiscard]] bool awaits(std::size_t column) const { return is_awaited_[column]; }

  [[nodiscard]] bool has_met_all() const { return awaited_ == 0; }

  /// After the last record.
  void require_all(std::string_view origin) const {
    if (has_met_all()) return;
    std::vector<std::size_t> absent;
    std::string quoted;
    for (std::size_t i = 0; i < wanted_.size(); ++i) {
      if (!is_awaited_[i]) continue;
      quoted += join({absent.empty() ? "'" : " or '", wanted_[i].name, "'"});
      absent.push_back(i);
    }
    name_list names;
    for (std::string const& name : found_) names.add(name);
    throw absent_columns(join({origin, ": no record has a feature named ", quoted, "; found ",
                               names.text(), ". If the name is right, set .allow_absent_features"}),
                         std::move(absent));
  }

  void meet(std::string_view name) {
    if (std::size_t const i = index_.find(name); i != name_index::absent && is_awaited_[i]) {
      is_awaited_[i] = false;
      --awaited_;
    }
    std::string_view const shown = name.substr(0, most_name_bytes);
    if (found_.size() < most_names && !found_.contains(shown)) found_.emplace(shown);
  }

 private:
  static constexpr std::size_t most_names = 1000;
  static constexpr std::size_t most_name_bytes = 100;

  std::span<column_spec const> wanted_;
  name_index index_;
  std::vector<bool> is_awaited_;
  std::size_t awaited_ = 0;
  std::set<std::string, std::less<>> found_;
  workspace memory_;
};

}  // namespace sinter::detail::tfrecord
