// error: sinter: deleting this node would leave a dangling edge
// culprit: "sqrt"

struct my_pass {
  static constexpr void rewrite(sn::graph_editor& graph) {
    int const column = graph.find("age");
    int const root = graph.sole_consumer(column);
#ifdef MENDED
    graph.redirect_fanouts(root, column);
    graph.delete_node(root);
#else
    graph.delete_node(root);
#endif
  }
};

int main() {
  use(sn::plan(sn::pipeline(sn::output<"out">(sn::sqrt(age)), sn::output<"job">(job)), my_pass{}));
}
