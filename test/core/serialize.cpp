#include <sinter/core/serialize.hpp>

#include <doctest/doctest.h>
#include <boost/hana/define_struct.hpp>

#include <array>
#include <map>
#include <vector>

namespace {

namespace sn = sinter;
using namespace std::string_literals;

struct sample {
  BOOST_HANA_DEFINE_STRUCT(sample, (std::int16_t, small), (std::vector<std::string>, words),
                           (std::map<int, double>, scores), (std::array<bool, 2>, flags));
};

static_assert(sn::serializable<sample>);
static_assert(!sn::serializable<std::string_view>, "it would dangle once loaded");
static_assert(!sn::serializable<std::vector<int*>>);

TEST_CASE("numbers are little-endian, and containers start with a 64-bit count") {
  sn::byte_writer out;
  out(std::int16_t{0x0102}, "ab"s, 1.0F);
  CHECK(out.bytes() == "\x02\x01\x02\0\0\0\0\0\0\0ab\0\0\x80\x3F"s);
}

TEST_CASE("a nested value reads back, and no truncation of it does") {
  sample const written{-3, {"", "two words"}, {{1, 0.5}, {7, -2}}, {true, false}};
  sn::byte_writer out;
  out(written);

  sample read;
  sn::byte_reader whole(out.bytes());
  whole(read);
  CHECK((whole.ok() && whole.at_end()));
  CHECK((read.small == -3 && read.words == written.words && read.scores == written.scores &&
         read.flags == written.flags));

  for (std::size_t size = 0; size < out.bytes().size(); ++size) {
    sn::byte_reader cut(std::string_view(out.bytes()).substr(0, size));
    cut(read);
    CHECK(!cut.ok());
  }
}

TEST_CASE("a huge count is refused before anything is allocated") {
  sn::byte_writer out;
  out(std::uint64_t{1} << 60U, 1.0);
  std::vector<double> values;
  sn::byte_reader in(out.bytes());
  in(values);
  CHECK(!in.ok());
  CHECK(values.capacity() == 0);
}

}  // namespace
