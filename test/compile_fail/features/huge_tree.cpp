// error: sinter: the tree of this graph has too many nodes
// culprit: 5000

template <int Times>
constexpr auto doubled(auto x) {
  if constexpr (Times == 0) {
    return x;
  } else {
    return doubled<Times - 1>(x + x);
  }
}

int main() {
#ifdef MENDED
  sn::to_dot(sn::tree(doubled<3>(age)));
#else
  sn::to_dot(sn::tree(doubled<12>(age)));
#endif
}
