// error: sinter: this combiner cannot add these elements
// culprit: product

struct product {
  static constexpr std::string_view name = "product";
  static constexpr int version = 1;
  using State = double;
#ifdef MENDED
  static void add(State& /*state*/, std::span<float const> /*batch*/) {}
#else
  static void add(State& /*state*/, std::span<double const> /*batch*/) {}
#endif
  static void merge(State& /*into*/, State const& /*from*/) {}
  static double extract(State const& /*state*/) { return 1; }
};

int main() { use(sn::pipeline(sn::output<"x">(age / sn::combine<product>(age)))); }
