#include "features.hpp"

#include <sinter/sinter.hpp>

#include <vector>

int main() {
  using namespace shop;
  std::vector<float> const ages{20, 40};
  auto const fitted = sn::fit(features, sn::columns(age = ages));
  auto const loaded = sn::try_load_bytes(tagged{}, fitted.to_bytes());
  float const expected = 0.5F + 6 + 9 + 5;
  return serve(fitted) == expected && serve(*loaded) == expected ? 0 : 1;
}
