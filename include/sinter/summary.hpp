#pragma once

// What a fit has found, for people and as JSON.

#include <sinter/runtime/fitted.hpp>
#include <sinter/runtime/summary/spelling.hpp>

#include <array>
#include <iosfwd>

namespace sinter {

struct summary_options {
  /// How many tokens, keys or items to list, of each vocabulary, table, map or long list.
  std::size_t top = 5;
};

namespace detail {

template <class T>
concept summarizes_itself =
    requires(T const& value, summarizer fields) { value.summarize(fields); };

struct summary_kernel {
  summary_value (*describe)(box const& value, std::size_t most) = nullptr;

  /// Statistics and parameters, and work on them whose result is meant to be read.
  template <class Op>
  static constexpr summary_kernel of() {
    constexpr op_kind kind = Op::info.kind;
    if constexpr (kind == op_kind::extract || kind == op_kind::parameter) {
      return {&describe_as<typename Op::value::type>};
    } else if constexpr (kind == op_kind::derive) {
      if constexpr (summarizes_itself<typename Op::value::type>)
        return {&describe_as<typename Op::value::type>};
    }
    return {};
  }

  template <class T>
  static summary_value describe_as(box const& value, std::size_t most) {
    return summarizer(most).of(value.as<T const>());
  }
};

}  // namespace detail

/// The result of `summary`. Print it, or call `to_string` or `to_json`.
class fit_summary {
 public:
  [[gnu::noinline]] fit_summary(detail::statistics const& fitted,
                                detail::summary_kernel const* kernels, std::string digest,
                                summary_options options)
      : digest_(std::move(digest)) {
    graph_view const& graph = fitted.graph();
    for (int node = 0; node < graph.size(); ++node) {
      auto* const describe = kernels[graph.nodes[node].op].describe;
      if (describe == nullptr) continue;
      bool const is_fitted = graph.kind(node) == op_kind::extract;
      lines_.push_back({detail::describe(graph, {node, 0}),
                        detail::describe_attributes(graph.op(node)),
                        is_fitted ? std::optional(fitted.counted(node)) : std::nullopt,
                        describe(fitted[node], options.top)});
    }
  }

  /// A table with a line for each statistic: how many values it had, how many were missing or NaN,
  /// and what it found.
  [[nodiscard, gnu::noinline]] std::string to_string() const {
    constexpr auto style = detail::notation::readable;
    std::vector<std::array<std::string, 4>> rows{{"statistic", "values", "missing", "result"}};
    for (line const& each : lines_) {
      rows.push_back(
          {printable(each.name), each.counted ? std::to_string(each.counted->values) : "",
           each.counted ? std::to_string(each.counted->missing) : "", spell(each.value, style)});
      if (!each.options.empty()) rows.back()[3] += join({"  (", printable(each.options), ")"});
    }
    std::size_t widths[3]{};
    for (auto const& row : rows) {
      for (std::size_t i = 0; i < 3; ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    std::string table;
    for (auto const& row : rows) {
      auto const gap = [&](std::size_t i) {
        return std::string(widths[i] - row[i].size() + 2, ' ');
      };
      table += join({row[0], gap(0), gap(1).substr(2), row[1], gap(2), row[2], "  ", row[3], "\n"});
    }
    return join({table, "digest ", digest_, "\n"});
  }

  /// `{"digest", "statistics": [{"name", "options", "values", "missing", "result"}]}`.
  [[nodiscard, gnu::noinline]] std::string to_json() const {
    detail::summary_value all{detail::summary_value::kind::array};
    for (line const& each : lines_) {
      detail::summarizer fields(std::numeric_limits<std::size_t>::max());
      fields("name", each.name)("options", each.options);
      if (each.counted) fields("values", each.counted->values)("missing", each.counted->missing);
      all.parts.push_back(std::move(fields("result", each.value)).fields());
    }
    return spell(std::move(detail::summarizer(0)("digest", digest_)("statistics", all)).fields(),
                 detail::notation::json);
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      fit_summary const& shown) {
    return out << shown.to_string();
  }

 private:
  struct line {
    std::string name;
    std::string options;
    std::optional<tally> counted;
    detail::summary_value value;
  };

  /// A formula's own quotes need no escape.
  static std::string printable(std::string_view formula) {
    std::string shown = detail::escaped(formula, detail::notation::readable);
    for (std::size_t at = 0; (at = shown.find("\\\"", at)) != std::string::npos;)
      shown.erase(at++, 1);
    return shown;
  }

  std::string digest_;
  std::vector<line> lines_;
};

template <class Features>
[[nodiscard]] fit_summary summary(basic_fitted<Features> const& fitted,
                                  summary_options options = {}) {
  using kernels = detail::kernel_table<detail::summary_kernel, detail::plan_for<Features>>;
  return {fitted.statistics(), kernels::kernels, fitted.digest(), options};
}

}  // namespace sinter
