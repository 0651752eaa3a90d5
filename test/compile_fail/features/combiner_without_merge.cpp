// error: sinter: this combiner cannot merge
// culprit: product

struct product {
  static constexpr std::string_view name = "product";
  static constexpr int version = 1;
  using State = double;
  static void add(State& /*state*/, std::span<float const> /*batch*/) {}
#ifdef MENDED
  static void merge(State& /*into*/, State const& /*from*/) {}
#endif
  static double extract(State const& /*state*/) { return 1; }
};

int main() { use(sn::pipeline(sn::output<"x">(age / sn::combine<product>(age)))); }
