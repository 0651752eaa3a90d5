#pragma once

#include <sinter/graph/count.hpp>
#include <sinter/graph/describe.hpp>
#include <sinter/graph/reach.hpp>

#include <boost/nowide/utf/utf.hpp>

#include <algorithm>
#include <string>

namespace sinter {
namespace detail {

/// Text as it must stand in one of Graphviz's HTML-like labels to be shown as it is. Control
/// characters and bytes that are not UTF-8, which those labels refuse, are shown as `\x0a`.
inline std::string escape_label(std::string_view raw) {
  namespace utf = boost::nowide::utf;
  constexpr std::string_view hex = "0123456789abcdef";
  std::string escaped;
  for (char const *at = raw.data(), *const end = at + raw.size(); at != end;) {
    char const* const start = at;
    char const each = *start;
    auto const byte = static_cast<unsigned char>(each);
    utf::code_point const code = utf::utf_traits<char>::decode(at, end);
    if (code < 0x20 || code == 0x7F || code == 0xFFFE || code == 0xFFFF ||
        !utf::is_valid_codepoint(code)) {
      at = start + 1;
      escaped += join({"\\\\x", hex.substr(byte / 16, 1), hex.substr(byte % 16, 1)});
    } else if (each == '\\') {
      escaped += "\\\\";
    } else if (std::string_view("&<>\"[]").find(each) != std::string_view::npos) {
      escaped += join({"&#", std::to_string(byte), ";"});
    } else {
      escaped.append(start, at);
    }
  }
  return escaped;
}

class dot_writer {
 public:
  explicit dot_writer(graph_view const& graph)
      : graph_(graph), formula_(graph), phase_count_(count_phases(graph)) {}

  [[gnu::noinline]] std::string write() && {
    out_ =
        "digraph sinter {\n  rankdir=LR; fontname=Helvetica;\n"
        "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11];\n"
        "  edge [fontname=Helvetica, fontsize=9, color=gray40];\n";
    growable<int> const clusters = assign_clusters();
    write_nodes(clusters, no_cluster, "  ");
    for (int cluster = 0; cluster <= phase_count_; ++cluster) {
      if (!clusters.contains(cluster)) continue;
      std::string const number = std::to_string(cluster);
      std::string const title = cluster == phase_count_ ? "transform" : join({"phase ", number});
      out_ +=
          join({"  subgraph cluster_", number, " {\n    label=\"", title, "\"; color=gray70;\n"});
      write_nodes(clusters, cluster, "    ");
      out_ += "  }\n";
    }
    for (int node = 0; node < graph_.size(); ++node) {
      for (edge const each : graph_.fanin_edges(node, controls::included)) write_edge(each);
    }
    return out_ + "}\n";
  }

 private:
  static constexpr int no_cluster = -1;

  /// Fitting goes in its phase, and other work in the first cluster that needs it. The last
  /// cluster is the transform.
  [[nodiscard]] growable<int> assign_clusters() const {
    growable<int> const phases = phases_of(graph_);
    growable<int> clusters(graph_.size(), no_cluster);
    for (int node = graph_.size() - 1; node >= 0; --node) {
      op_kind const kind = graph_.kind(node);
      if (kind == op_kind::accumulate || kind == op_kind::merge || kind == op_kind::extract) {
        clusters[node] = phases[node];
      } else if (kind != op_kind::source && kind != op_kind::function && kind != op_kind::keep) {
        clusters[node] = kind == op_kind::output ? phase_count_ : first_user(node, clusters);
      }
    }
    return clusters;
  }

  [[nodiscard]] int first_user(int node, growable<int> const& clusters) const {
    int first = no_cluster;
    for (port const user : graph_.fanouts(node, controls::included)) {
      int const cluster = clusters[user.node];
      if (cluster != no_cluster) first = first == no_cluster ? cluster : std::min(first, cluster);
    }
    return first;
  }

  void write_nodes(growable<int> const& clusters, int cluster, std::string_view indent) {
    for (int node = 0; node < graph_.size(); ++node) {
      if (clusters[node] != cluster) continue;
      out_ += join({indent, id_of(node), " [label=<",
                    graph_.is_pack(node) ? pack_label(node) : plain_label(node),
                    graph_.is_pack(node) ? ">, shape=plain, style=filled" : ">", ", fillcolor=\"",
                    colour_of(graph_.kind(node)), "\"];\n"});
    }
  }

  [[nodiscard]] std::string pack_label(int node) const {
    std::string label =
        join({R"(<table border="0" cellborder="1" cellspacing="0" cellpadding="5">)", "<tr><td><b>",
              graph_.op(node).name, "</b></td></tr>"});
    for (int i = 0; i < graph_.member_total(node); ++i) {
      label += join({"<tr><td port=\"p", std::to_string(i), "\">", std::to_string(i), ": ",
                     escape_label(formula_.of({node, i}, 2)), "</td></tr>"});
    }
    return label + "</table>";
  }

  [[nodiscard]] std::string plain_label(int node) const {
    op_info const& op = graph_.op(node);
    std::string heading(graph_.title(node));
    std::string note = describe_attributes(op);
    if (op.kind == op_kind::accumulate || op.kind == op_kind::merge) {
      heading = op.kind == op_kind::merge ? "merge" : "accumulate";
      note = formula_.of({node, 0}, 2);
    } else if (op.kind == op_kind::constant) {
      heading = std::exchange(note, {});
    } else if (formula_.is_fused(node)) {
      note = formula_.of_fused(node, [](int input) { return join({"#", std::to_string(input)}); });
    } else if (graph_.member_total(node) != 0) {
      for (int i = 0; i < graph_.member_total(node); ++i) {
        note += join({note.empty() ? "" : ", ", graph_.ops[graph_.member(node, i)].name});
      }
    } else if (!graph_.name(node).empty()) {
      note = join({op.name, op.optional ? " optional" : "",
                   op.element == element_type::none ? "" : " ", name_of(op.element)});
    }
    if (heading.empty()) heading = " ";
    return join(
        {"<b>", escape_label(heading), "</b>", note.empty() ? "" : "<br/>", escape_label(note)});
  }

  /// An edge ends at a pack's member; elsewhere its port is written beside it, if there are
  /// several.
  void write_edge(edge each) {
    std::string tail = id_of(each.from.node);
    std::string head = id_of(each.to.node);
    std::string style;
    if (each.to.index == control) {
      style = " [style=dashed]";
    } else {
      if (graph_.is_pack(each.from.node)) {
        tail += join({":p", std::to_string(each.from.index), ":e"});
      } else if (graph_.output_count(each.from.node) > 1) {
        style += join({" [taillabel=", std::to_string(each.from.index), "]"});
      }
      if (graph_.is_pack(each.to.node)) {
        head += join({":p", std::to_string(graph_.input_argument(each.to)), ":w"});
      } else if (graph_.nodes[each.to.node].regular > 1) {
        style += join({" [label=\"#", std::to_string(each.to.index), "\"]"});
      }
    }
    out_ += join({"  ", tail, " -> ", head, style, ";\n"});
  }

  static std::string id_of(int node) { return join({"n", std::to_string(node)}); }

  static std::string_view colour_of(op_kind kind) {
    if (kind == op_kind::source || kind == op_kind::output) return "#d5e8d4";
    if (kind == op_kind::accumulate || kind == op_kind::merge) return "#ffe6cc";
    if (kind == op_kind::row || kind == op_kind::function) return "#dae8fc";
    return kind == op_kind::check ? "#f8cecc" : "#f5f5f5";
  }

  graph_view graph_;
  formula formula_;
  int phase_count_;
  std::string out_;
};

}  // namespace detail

/// The graph in Graphviz's DOT language.
template <class X>
auto to_dot(X const& x) -> detail::unless<detail::graph_mistake<X>, std::string> {
  if constexpr (has_graph<X>) return detail::dot_writer(view(x)).write();
  return {};
}

}  // namespace sinter
