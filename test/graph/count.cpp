// The growth rates are those that TensorFlow Federated's tests assert.

#include <support/hand_built.hpp>
#include <support/tables.hpp>

namespace {

namespace sn = sinter;
using namespace sinter::literals;

constexpr auto x = sn::column<"x", double>;

std::size_t calls = 0;

struct counted_identity {
  double operator()(double value) const {
    ++calls;
    return value;
  }
};

/// The function called k + 1 times in a row.
template <int K>
constexpr auto chain(auto start) {
  if constexpr (K < 0) {
    return start;
  } else {
    return chain<K - 1>(sn::apply<"identity">(counted_identity{}, start));
  }
}

template <int K>
constexpr auto doubled(auto start) {
  if constexpr (K < 0) {
    return start;
  } else {
    return doubled<K - 1>(start + start);
  }
}

constexpr auto twice(auto value) {
  return sn::pipeline(sn::output<"a">(value), sn::output<"b">(value));
}
constexpr int as_tree(auto graph) { return sn::op_count(sn::tree(graph)); }
constexpr int merged(auto graph) {
  return sn::op_count(sn::rewrite(sn::tree(graph), sn::passes::merge_duplicates{}));
}

TEST_CASE("data alone counts no operations") {
  static_assert(!sn::has_graph<std::nullptr_t> && !sn::has_graph<int>);
  static_assert(sn::op_count(x) == 0 && sn::op_count(sn::pipeline()) == 0 &&
                sn::op_count(sn::make_graph<>()) == 0);
  CHECK(as_tree(sn::pipeline(twice(x), sn::output<"c">(sn::column<"y", int>))) == 0);
}

TEST_CASE("a tree counts each occurrence") {
  constexpr auto function = sn::sqrt(x + 1_k);
  static_assert(sn::op_count(function) == 3 && as_tree(function) == 3);
  CHECK(as_tree(twice(function)) == 6);
}

TEST_CASE("a chain used twice grows with slope 2 as a tree, and slope 1 merged") {
  constexpr auto five = twice(chain<5>(x));
  constexpr auto ten = twice(chain<10>(x));
  static_assert(as_tree(ten) - as_tree(five) == 2 * 5);
  static_assert(merged(ten) - merged(five) == 5);
  CHECK(sn::op_count(ten) == merged(ten));
}

TEST_CASE("doubling grows exponentially as a tree, and linearly merged") {
  // Upstream counts the pair (t, t). Here the pair is t - t, less its own operation.
  constexpr auto tree_of_pair = [](auto value) { return as_tree(value - value) - 1; };
  static_assert(tree_of_pair(doubled<0>(1_k)) == 6 && tree_of_pair(doubled<1>(1_k)) == 14);
  static_assert(tree_of_pair(doubled<2>(1_k)) == 30 && tree_of_pair(doubled<3>(1_k)) == 62);
  static_assert(merged(doubled<0>(1_k)) == 2 && merged(doubled<1>(1_k)) == 3);
  static_assert(merged(doubled<2>(1_k)) == 4 && merged(doubled<3>(1_k)) == 5);
  static_assert(as_tree(twice(doubled<3>(x))) == 30);
  CHECK(merged(twice(doubled<3>(x))) == 4);
}

TEST_CASE("blocks hold each shared value once, and join without duplicates") {
  constexpr auto deep = doubled<63>(x);
  static_assert(std::is_empty_v<decltype(deep)> && sn::op_count(deep) == 64);
  static_assert(std::is_same_v<decltype(doubled<31>(doubled<31>(x))) const, decltype(deep)>);
  static_assert(sn::op_count(deep - doubled<20>(x)) == 65);
  static_assert(as_tree(doubled<7>(x)) == 255);

  std::vector<double> const values{1, -3};
  auto const table =
      sn::fit_transform(sn::pipeline(sn::output<"a">(deep)), sn::columns(x = values)).second;
  CHECK(support::to_vector(sn::get<"a">(table)) == std::vector{0x1p64, -3 * 0x1p64});
}

template <class Plan>
void check_calls_for_each_row(Plan plan, std::size_t expected) {
  std::vector<double> const values(100, 1.0);
  auto const fitted = sn::fit(plan, sn::columns(x = values));
  calls = 0;
  CHECK(fitted.transform(sn::columns(x = values)).size() == 100);
  CHECK(calls == 100 * expected);
  calls = 0;
  CHECK(sn::get<"b">(fitted(sn::row(x = 2.0))) == 2);
  CHECK(calls == expected);
}

TEST_CASE("execution agrees with the count") {
  constexpr auto repeated = sn::tree(twice(chain<3>(x)));
  static_assert(sn::op_count(repeated) == 8);
  check_calls_for_each_row(sn::plan(repeated, sn::passes::none), 8);
  check_calls_for_each_row(sn::plan(repeated, sn::passes::fuse_rows{}), 8);
  check_calls_for_each_row(sn::plan(repeated), 4);
}

}  // namespace
