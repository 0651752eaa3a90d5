// error: sinter: n-grams need an .ngram_range
// culprit: "job"

#include <sinter/mappers/ngrams.hpp>
#include <sinter/mappers/strings.hpp>

int main() {
#ifdef MENDED
  constexpr auto x = sn::ngrams<{.ngram_range = {1, 2}}>(sn::split(job));
#else
  constexpr auto x = sn::ngrams(sn::split(job));
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
