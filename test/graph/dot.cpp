#include <support/tables.hpp>

namespace {

namespace sn = sinter;
using namespace sinter::literals;

/// The SVG that Graphviz draws, after checking that it has no complaint.
std::string drawn(std::string const& dot) {
  support::scratch_folder const folder;
  std::string const command = "dot -Tsvg " + folder.write("in.dot", dot) + " >" +
                              folder.path("out.svg") + " 2>" + folder.path("log");
  CHECK(std::system(command.c_str()) == 0);
  CHECK(support::read_file(folder.path("log")) == "");
  return support::read_file(folder.path("out.svg"));
}

bool shows(std::string const& svg, std::string const& text) {
  return svg.find('>' + text + "</text>") != std::string::npos;
}

TEST_CASE("a plan is drawn with its phases, packs, ports and checks") {
  constexpr auto x = sn::column<"x", float>;
  constexpr auto y = sn::column<"y", std::optional<float>>;
  constexpr auto centred = sn::after(x, sn::check<"positive">(x > 0_k)) - sn::mean(x);
  constexpr auto features =
      sn::pipeline(sn::output<"out">(sn::sqrt(centred / sn::max(centred)) + sn::sum(y)));

  std::string const dot = sn::to_dot(sn::plan(features));
  CHECK(dot.find("[style=dashed]") != std::string::npos);
  std::string const svg = drawn(dot);
  for (char const* const text :
       {"phase 0", "phase 1", "transform", "packed accumulate", "packed merge", "0: mean(x)",
        "1: sum(y)", "add(sqrt(divide(#0, #1)), #2)", "#2", "positive", "column optional float"}) {
    CAPTURE(std::string(text));
    CHECK(shows(svg, text));
  }
  CHECK(shows(drawn(sn::to_dot(features)), "accumulate"));
  CHECK(shows(drawn(sn::to_dot(sn::tree(x + x))), "add"));
}

TEST_CASE("names and constants stay text") {
  constexpr auto odd = sn::column<"a\"b\\N{c}|<i>&amp;]\n", std::string_view>;
  constexpr auto features = sn::pipeline(sn::output<"</b>\xE9\xC3\xA9">(odd == "\\G\"];"_k),
                                         sn::keep(sn::size(odd), sn::vocabulary(odd)));
  std::string const svg = drawn(sn::to_dot(sn::plan(features)));
  CHECK(shows(svg, "a&quot;b\\N{c}|&lt;i&gt;&amp;amp;]\\x0a"));
  CHECK(shows(svg, "0: size(a&quot;b\\N{c}|&lt;i&gt;&amp;amp;]\\x0a)"));
  CHECK(shows(svg, "&lt;/b&gt;\\xe9\xC3\xA9"));
  CHECK(shows(svg, "&quot;\\G&quot;];&quot;"));
}

}  // namespace
