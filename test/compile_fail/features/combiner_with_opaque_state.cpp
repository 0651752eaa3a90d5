// error: sinter: a combiner's State and result must be serializable
// culprit: product

struct product {
  static constexpr std::string_view name = "product";
  static constexpr int version = 1;
#ifdef MENDED
  using State = double;
#else
  struct State {
    double value;
  };
#endif
  static void add(State& /*state*/, std::span<float const> /*batch*/) {}
  static void merge(State& /*into*/, State const& /*from*/) {}
  static double extract(State const& /*state*/) { return 1; }
};

int main() { use(sn::pipeline(sn::output<"x">(age / sn::combine<product>(age)))); }
