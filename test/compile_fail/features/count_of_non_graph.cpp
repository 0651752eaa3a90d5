// error: sinter: this is not a graph
// culprit: nullptr_t

int main() {
#ifdef MENDED
  int const count = sn::op_count(features);
#else
  int const count = sn::op_count(nullptr);
#endif
}
