// A server's view: only serve.hpp, no exceptions, no RTTI, no threads, and no allocation for a row.

#include <support/mixed_definition.hpp>

#include <cstdio>
#include <cstdlib>

#if defined(_GLIBCXX_THREAD) || defined(_GLIBCXX_MUTEX) || defined(FASTFLOAT_FAST_FLOAT_H)
#error "serve.hpp must bring in no threads or formats"
#endif

namespace {

std::size_t allocations = 0;

void expect(bool condition, char const* what) {
  if (condition) return;
  std::printf("expected %s\n", what);
  std::exit(1);
}

}  // namespace

// The linker's --wrap sends both forms of `operator new` here, under sanitizers too.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void* __real__Znwm(std::size_t size);
extern "C" void* __real__ZnwmSt11align_val_t(std::size_t size, std::align_val_t alignment);

extern "C" void* __wrap__Znwm(std::size_t size) {
  ++allocations;
  return __real__Znwm(size);
}

extern "C" void* __wrap__ZnwmSt11align_val_t(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  return __real__ZnwmSt11align_val_t(size, alignment);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

int main() {
  using namespace support::mixed;
  expect(!sn::try_load(features{}, SINTER_TEST_DIR "/serve/serve.cpp").has_value(), "a refusal");
  expect(!sn::try_read_vocabulary(SINTER_TEST_DIR "/formats/tensorflow.gz").has_value() &&
             !sn::try_read_vocabulary(SINTER_TEST_DIR "/serve/*.txt").has_value() &&
             !sn::try_read_vocabulary(SINTER_TEST_DIR "/serve", {.encoding = "?"}).has_value(),
         "vocabulary files to be refused");
  auto const loaded = sn::try_load(features{}, SINTER_TEST_DIR "/runtime/version-1.sinter");
  expect(loaded.has_value(), "the file to load");
  expect(allocations != 0, "loading to be counted");

  auto const& served = *loaded;
  std::string_view const commonest = served.value(sn::vocabulary<{.top_k = 2000}>(city))[0];
  allocations = 0;
  auto const known = served(sn::row(price = 1000.0F, visits = std::nullopt, city = commonest));
  auto const unknown = served.try_serve(
      sn::row(price = 0.0F, visits = 3, city = "a town with a name too long to be kept inline"));
  expect(allocations == 0, "no allocation");
  expect(sn::get<"city">(known) == 0 && sn::get<"bucket">(known) == 49 &&
             sn::get<"name">(known) == commonest,
         "the known row");
  expect(sn::get<"city">(*unknown) == -1 && sn::get<"bucket">(*unknown) == 0 &&
             sn::get<"name">(*unknown) == "cheap",
         "the unknown row");

  // Nothing here is fitted, so the statistics are those of an empty fit.
  constexpr auto words = sn::split(sn::lower(sn::fill_missing(city, ""_k)));
  constexpr auto texts = sn::pipeline(sn::output<"words">(words), sn::output<"price">(price),
                                      sn::output<"count">(sn::word_count(words)));
  using text_server = sn::fitted<decltype(texts)>;
  auto constants = sn::detail::statistics::for_plan<text_server::plan_type>();
  expect(constants.derive().empty(), "the constants");
  text_server const splitter(std::move(constants));
  sn::workspace memory;
  auto const long_name = sn::row(price = 1.0F, city = "Ashby de la Zouch");
  static_cast<void>(splitter(long_name, memory));
  static_cast<void>(splitter(long_name, memory));

  allocations = 0;
  expect(sn::get<"words">(splitter(long_name, memory))[3] == "zouch", "the words");
  float matrix[4];
  std::array const offers{sn::row(price = 2.0F), sn::row(price = 3.0F)};
  auto const shape = sn::try_stack<float, "count", "price">(
      splitter.broadcast(sn::row(city = "New York")), offers, matrix);
  expect(shape->rows == 2 && matrix[2] == 2 && matrix[3] == 3, "the matrix");
  expect(allocations == 0, "no allocation for lists, a broadcast or a matrix");
}
