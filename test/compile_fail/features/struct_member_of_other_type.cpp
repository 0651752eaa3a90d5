// error: sinter: the data has another type for this column
// culprit: "age"

#ifdef MENDED
using number = float;
#else
using number = double;
#endif

struct person {
  BOOST_HANA_DEFINE_STRUCT(person, (number, age));
};

int main() {
  auto const [mean, most] = sn::analyze(std::vector<person>(), sn::mean(age), sn::max(age));
}
