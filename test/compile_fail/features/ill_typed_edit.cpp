// error: sinter: after the passes, this node has inputs of the wrong
// culprit: "out"

struct my_pass {
  static constexpr void rewrite(sn::graph_editor& graph) {
    int const column = graph.find("age");
    int const root = graph.sole_consumer(column);
#ifdef MENDED
    graph.redirect_fanouts(root, column);
#else
    graph.redirect_fanouts(root, graph.find("job"));
#endif
  }
};

int main() {
  use(sn::plan(sn::pipeline(sn::output<"out">(sn::sqrt(age)), sn::output<"job">(job)), my_pass{}));
}
