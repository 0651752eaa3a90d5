// error: sinter: this range makes each struct as a temporary
// culprit: "job"

struct person {
  BOOST_HANA_DEFINE_STRUCT(person, (std::string, job));
};

person parse();

int main() {
  auto const people = std::views::iota(0, 9) | std::views::transform([](int) { return parse(); });
  constexpr auto jobs = sn::pipeline(sn::keep(sn::vocabulary(job)));
#ifdef MENDED
  auto const fitted = sn::fit(jobs, std::vector(people.begin(), people.end()));
#else
  auto const fitted = sn::fit(jobs, people);
#endif
}
