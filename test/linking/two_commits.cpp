// Two commits of one header, as two libraries in one process: each must be itself.

#include <doctest/doctest.h>

#include <dlfcn.h>

#include <string>
#include <vector>

namespace {

struct served {
  std::vector<float> values;
  std::string report;
};

class library {
 public:
  explicit library(char const* path) : handle_(dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
    REQUIRE(handle_ != nullptr);
  }

  [[nodiscard]] std::string fit() const {
    std::string saved;
    find<void(std::string&)>("fit_features")(saved);
    return saved;
  }

  [[nodiscard]] served serve(std::string const& saved) const {
    served got;
    find<void(std::string const&, std::vector<float>&, std::string&)>("serve_features")(
        saved, got.values, got.report);
    return got;
  }

 private:
  template <class Function>
  Function* find(char const* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }

  void* handle_;
};

std::vector<float> three_times(std::vector<float> const& row) {
  std::vector<float> all;
  for (int i = 0; i < 3; ++i) all.insert(all.end(), row.begin(), row.end());
  return all;
}

TEST_CASE("two commits of one header in one process are each themselves") {
  library const first(FIRST_COMMIT);
  library const second(SECOND_COMMIT);
  std::string const first_file = first.fit();
  std::string const second_file = second.fit();

  // The prices are 2 and 6, and the second is served.
  served const old = first.serve(first_file);
  CHECK(old.values == three_times({1, 60, 7, 8, 0}));
  CHECK(old.report.find("times=1") != std::string::npos);
  CHECK(old.report.ends_with("shift: too low"));

  served const current = second.serve(second_file);
  CHECK(current.values == three_times({2, 120, 8, 16, 0}));
  CHECK(current.report.find("times=2") != std::string::npos);
  CHECK(current.report.ends_with("move: negative"));

  CHECK(first.serve(second_file).values.empty());
  CHECK(second.serve(first_file).values.empty());
}

}  // namespace
