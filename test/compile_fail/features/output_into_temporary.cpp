// error: sinter: this output may point into the row
// culprit: "words"

struct person {
  BOOST_HANA_DEFINE_STRUCT(person, (std::string, job));
};

person parse();

int main() {
  constexpr auto words = sn::pipeline(sn::output<"words">(job));
  auto const fitted = sn::load(words, "words.sinter");
#ifdef MENDED
  person const asking = parse();
  auto const out = fitted(asking);
#else
  auto const out = fitted(parse());
#endif
}
