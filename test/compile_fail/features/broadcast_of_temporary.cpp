// error: sinter: a broadcast points into this member
// culprit: "job"

struct person {
  BOOST_HANA_DEFINE_STRUCT(person, (std::string, job));
};

person parse();

int main() {
  constexpr auto words = sn::pipeline(sn::output<"words">(sn::split(job)));
  auto const fitted = sn::load(words, "words.sinter");
#ifdef MENDED
  person const asking = parse();
  auto const request = fitted.broadcast(asking);
#else
  auto const request = fitted.broadcast(parse());
#endif
}
