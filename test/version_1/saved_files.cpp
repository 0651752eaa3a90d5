#include "definitions.hpp"
#include "listing.hpp"
#include "rows.hpp"

#include <support/checks.hpp>

#include <sinter/parts.hpp>

#include <cmath>
#include <sstream>

// A model that was trained on a version 1 file must keep getting the values that it was trained on.

using namespace version_1;

namespace {

std::string path_of(std::string const& name) { return SINTER_TEST_DIR "/version_1/files/" + name; }

std::vector<std::string> pieces_of(std::string const& whole, char separator) {
  std::vector<std::string> pieces;
  std::istringstream in(whole);
  for (std::string piece; std::getline(in, piece, separator);) pieces.push_back(piece);
  return pieces;
}

bool agree(std::string const& got, std::string const& recorded) {
  if (got == recorded) return true;
  if (!got.starts_with('~') || !recorded.starts_with('~')) return false;
  double const wanted = std::stod(recorded.substr(1));
  return std::isfinite(wanted) &&
         std::abs(std::stod(got.substr(1)) - wanted) <= 2e-6 * std::abs(wanted);
}

/// The first line of a recording is the digest, and the others are the outputs.
std::vector<std::string> recording(std::string const& name) {
  return pieces_of(support::read_file(path_of(name + ".txt")), '\n');
}

void check_lines(std::string const& name, std::vector<std::string> const& lines) {
  std::vector<std::string> const recorded = recording(name);
  REQUIRE(recorded.size() == lines.size() + 1);
  for (std::size_t output = 0; output < lines.size(); ++output) {
    std::string const& wanted = recorded[output + 1];
    INFO(name, "\n  got      ", lines[output], "\n  recorded ", wanted);
    CHECK(std::ranges::equal(pieces_of(lines[output], ' '), pieces_of(wanted, ' '), agree));
  }
}

template <class Fitted>
void check_outputs(std::string const& name, Fitted const& fitted) {
  check_lines(name, listed_in_batch(fitted, served_rows()));
  check_lines(name, listed_by_row(fitted, served_rows()));
}

template <class Features>
void check_file(std::string const& name) {
  support::scratch_folder const folder;
  auto const opened = sn::load(Features{}, path_of(name + ".sinter"));
  opened.save(folder.path("again"));
  auto const reopened = sn::load(Features{}, folder.path("again"));
  for (auto const* const fitted : {&opened, &reopened}) {
    CHECK(fitted->digest() == recording(name).at(0));
    check_outputs(name, *fitted);
  }
}

}  // namespace

TEST_CASE("version 1 files keep their digests and outputs, also when they are saved again") {
  check_file<scaled_features>("scaled");
  check_file<bucketed_features>("bucketed");
  check_file<row_work_features>("row_work");
  check_file<text_features>("text");
  check_file<text_features>("text_refitted");
  check_file<phased_features>("phased");
}

TEST_CASE("a definition that asks for the ASCII rule opens the version 1 file") {
  constexpr auto ascii = sn::pipeline(
      sn::output<"lower">(sn::lower<{.ascii = true}>(message)),
      sn::output<"strip">(sn::strip<{.ascii = true}>(message)),
      sn::output<"words">(sn::split<{.ascii = true}>(sn::lower<{.ascii = true}>(message))));
  auto const opened =
      sn::load(sn::select<"lower", "strip", "words">(ascii), path_of("text.sinter"));
  std::vector<std::string> const recorded = recording("text");
  CHECK(listed_by_row(opened, served_rows()) == std::vector(&recorded[1], &recorded[4]));
}

TEST_CASE("a fit that version 1 began gives the outputs that version 1 gave") {
  constexpr phased_features features;
  auto const halfway = sn::load_partly_fitted<1>(features, path_of("phased.partly"));
  check_outputs("phased", sn::fit(halfway, sn::accumulate(halfway, fitted_rows())));
  check_outputs("phased",
                sn::fit(halfway, sn::load_state(halfway, path_of("phased_second.state"))));

  auto const finished =
      sn::finish_phase(features, sn::load_state(features, path_of("phased_first.state")));
  check_outputs("phased", sn::fit(finished, sn::accumulate(finished, fitted_rows())));
}
