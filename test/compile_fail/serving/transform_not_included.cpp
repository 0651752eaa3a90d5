// error: sinter: serve.hpp serves rows, and has no transform
// culprit: person

#ifdef MENDED
#include <sinter/sinter.hpp>
#endif

struct person {
  BOOST_HANA_DEFINE_STRUCT(person, (float, age));
};

int main() {
  constexpr auto features = sn::pipeline(sn::output<"age">(sn::column<"age", float>));
  std::vector<person> const people{{39}};
  auto const table = sn::load(features, "features.sinter").transform(people, {.threads = 2});
  return static_cast<int>(table.size());
}
