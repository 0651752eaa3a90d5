// error: sinter: an edit makes a cycle
// culprit: my_pass

struct my_pass {
  static constexpr void rewrite(sn::graph_editor& graph) {
    int const column = graph.find("age");
    int const root = graph.sole_consumer(column);
#ifdef MENDED
    graph.add_fanin(root, {graph.find("job"), sn::control});
#else
    graph.add_fanin(column, {root, sn::control});
#endif
  }
};

int main() {
  use(sn::plan(sn::pipeline(sn::output<"out">(sn::sqrt(age)), sn::output<"job">(job)), my_pass{}));
}
