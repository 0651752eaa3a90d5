#pragma once

// Definitions as the manual writes them, for two files of one program.

#include <sinter/serve.hpp>

namespace shop {

namespace sn = sinter;

inline constexpr auto age = sn::column<"age", float>;
inline constexpr auto gain = sn::column<"gain", float>;
inline constexpr auto job = sn::column<"job", std::string_view>;

inline constexpr auto decades = sn::apply<"decades">([](float years) { return years / 10; }, age);

inline constexpr auto features = sn::pipeline(
    sn::output<"decades">(sn::scale_to_0_1(decades)),
    sn::output<"twice">(sn::apply<"twice">([](float x) { return 2 * x; }, gain)),
    sn::output<"letters">(sn::apply<"letters">([](std::string_view x) { return x.size(); }, job)),
    sn::each<"{}_squared">(sn::group(age, gain), [](auto column) {
      return sn::apply<"squared">([](float x) { return x * x; }, column);
    }));

struct tagged : decltype(features) {};

float serve(sn::fitted<decltype(features)> const& fitted);
float serve(sn::fitted<tagged> const& fitted);

}  // namespace shop
