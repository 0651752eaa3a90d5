// error: sinter: this combiner lacks a name
// culprit: product

struct product {
#ifdef MENDED
  static constexpr std::string_view name = "product";
#endif
  static constexpr int version = 1;
  using State = double;
  static void add(State& /*state*/, std::span<float const> /*batch*/) {}
  static void merge(State& /*into*/, State const& /*from*/) {}
  static double extract(State const& /*state*/) { return 1; }
};

int main() { use(sn::pipeline(sn::output<"x">(age / sn::combine<product>(age)))); }
