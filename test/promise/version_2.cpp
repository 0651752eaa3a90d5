#include <support/tables.hpp>

#include <sinter/parts.hpp>

#include <string>
#include <vector>

// The files in version_2/ were made from version_2/sales.csv, whose shop names are padded.

namespace {

namespace sn = sinter;
using support::to_vector;

constexpr auto shop = sn::column<"shop", std::string_view>;
constexpr auto sold = sn::column<"sold", double>;

template <int Factor>
constexpr auto features = [] {
  constexpr auto scaled = sn::apply<"scaled">([](double value) { return value * Factor; }, sold);
  return sn::pipeline(
      sn::output<"shop">(sn::compute_and_apply_vocabulary(sn::lower(shop))),
      sn::output<"code">(sn::target_encode<{.folds = 4, .smoothing = 0}>(shop, sn::labels(sold))),
      sn::output<"share">(sn::scale_to_0_1(scaled - sn::mean(scaled))));
}();

std::string const folder = SINTER_TEST_DIR "/promise/version_2/";
std::vector<std::string> const shops{"ÉTÉ ", "ÉTÉ", "ÉTÉ", "b"};
std::vector<double> const amounts{3, 6, 12, 3};

void check_values(sn::fitted<decltype(features<2>)> const& fitted) {
  auto const served = fitted(sn::row(shop = " été", sold = 7.5));
  CHECK(sn::get<"shop">(served) == 0);
  CHECK(sn::get<"code">(served) == 6);
  CHECK(sn::get<"share">(served) == 0.5);
  // Each row is a fold of its own.
  auto const table = fitted.transform(sn::columns(shop = shops, sold = amounts));
  CHECK(to_vector(sn::get<"code">(table)) == std::vector{9.0F, 7.5F, 4.5F, 7.0F});
}

TEST_CASE("version 2 files keep their settings, folds and witnesses") {
  check_values(sn::load(features<2>, folder + "sales.sinter"));
  CHECK(sn::try_load(features<3>, folder + "sales.sinter").error().find("function 'scaled'") !=
        std::string::npos);

  auto const second = sn::load_state(
      sn::load_partly_fitted<1>(features<2>, folder + "sales.partly"), folder + "second.state");
  check_values(sn::fit(sn::load_partly_fitted<1>(features<2>, folder + "sales.partly"), second));
  check_values(sn::fit(
      sn::finish_phase(features<2>, sn::load_state(features<2>, folder + "first.state")), second));
}

TEST_CASE("a section of a later release is passed over, unless serving needs it") {
  std::string const file = support::read_file(folder + "sales.sinter");
  auto const with_section = [&](bool is_needed) {
    sn::byte_writer start;
    start(std::uint64_t{3}, std::string("zones"), is_needed, std::string("rules"));
    std::string const payload = start.bytes() + file.substr(28, file.size() - 36);
    return sn::try_load_bytes(features<2>,
                              sn::detail::sealed_bytes(sn::detail::fitted_format, payload));
  };
  check_values(*with_section(false));
  CHECK(with_section(true).error() ==
        "the file has a section 'zones' that needs a later release of sinter");
}

}  // namespace
