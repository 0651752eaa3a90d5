// An expression that doubles a shared value DEPTH times.

#include <sinter/sinter.hpp>

#ifndef DEPTH
#define DEPTH 8
#endif

template <int Times>
constexpr auto doubled(auto x) {
  if constexpr (Times == 0) {
    return x;
  } else {
    return doubled<Times - 1>(x + x);
  }
}

constexpr auto x = sinter::column<"x", double>;
constexpr auto features = sinter::pipeline(sinter::output<"x">(doubled<DEPTH>(x)));

int main() {
  std::vector<double> const values{1};
  auto const [fitted, table] = sinter::fit_transform(features, sinter::columns(x = values));
  return sinter::get<"x">(table)[0] == std::ldexp(1.0, DEPTH) ? 0 : 1;
}
