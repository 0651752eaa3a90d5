// error: sinter: a pass uses an operation that the graph lacks
// culprit: "abs"

struct my_pass {
  using absolute = sn::op_of<decltype(sn::abs(age))>;
#ifdef MENDED
  using adds = sn::op_list<absolute>;
#endif
  static constexpr void rewrite(sn::graph_editor& graph) {
    graph.add_node<absolute>({{graph.find("age"), 0}});
  }
};

int main() { use(sn::plan(features, my_pass{})); }
