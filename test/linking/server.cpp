#include "features.hpp"

namespace shop {
namespace {

float total_of(auto const& fitted) {
  auto const out = fitted(sn::row(age = 30.0F, gain = 3.0F, job = "Sales"));
  return sn::get<"decades">(out) + sn::get<"twice">(out) + sn::get<"gain_squared">(out) +
         static_cast<float>(sn::get<"letters">(out));
}

}  // namespace

float serve(sn::fitted<decltype(features)> const& fitted) { return total_of(fitted); }
float serve(sn::fitted<tagged> const& fitted) { return total_of(fitted); }

}  // namespace shop
