// error: sinter: this is not a pass
// culprit: my_pass

struct my_pass {
#ifdef MENDED
  static constexpr void rewrite(sn::graph_editor& /*graph*/) {}
#else
  static constexpr void run(sn::graph_editor& /*graph*/) {}
#endif
};

int main() { use(sn::plan(sn::pipeline(sn::output<"age">(age)), my_pass{})); }
