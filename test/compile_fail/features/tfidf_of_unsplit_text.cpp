// error: sinter: this function needs a list in each row
// culprit: "job"

#include <sinter/mappers/strings.hpp>
#include <sinter/mappers/tfidf.hpp>

int main() {
#ifdef MENDED
  constexpr auto x = sn::tfidf(sn::split(job));
#else
  constexpr auto x = sn::tfidf(job);
#endif
  use(sn::pipeline(features, sn::output<"i">(x.ids), sn::output<"w">(x.weights)));
}
