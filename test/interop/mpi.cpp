// Run with mpirun -n 3. Every rank runs every case.

#define DOCTEST_CONFIG_IMPLEMENT
#include <support/mixed.hpp>

#include <sinter/interop/mpi.hpp>

namespace {

namespace sn = sinter;
using support::error_of;
using support::mixed::city;
using support::mixed::price;
using support::mixed::record;
using support::mixed::rows;
using support::mixed::visits;
using part = std::span<record const>;

constexpr auto rate = sn::param<"rate", float>;
constexpr auto filled = sn::fill_missing(visits, sn::mean(visits));
constexpr auto towns = sn::vocabulary(city);
constexpr auto cheap = sn::check<"cheap">(price < sn::constant<1000>);
constexpr auto cost = sn::after(price, cheap) * rate;
constexpr auto features =
    sn::pipeline(sn::output<"visits">(sn::scale_to_z_score(filled)),
                 sn::output<"city">(sn::apply_vocabulary(city, towns)), sn::keep(sn::max(cost)));
static_assert(sn::phase_count(features) == 2);

std::size_t rank_in(MPI_Comm ranks = MPI_COMM_WORLD) {
  int rank = 0;
  MPI_Comm_rank(ranks, &rank);
  return static_cast<std::size_t>(rank);
}

auto fit_across(part mine, float at_rate = 2, MPI_Comm ranks = MPI_COMM_WORLD) {
  return sn::mpi::fit(features, mine, ranks, sn::params(rate = at_rate), {.threads = 1});
}

void check_like_whole(sn::fitted<decltype(features)> const& fitted, part whole) {
  auto const expected = sn::fit(features, whole, sn::params(rate = 2.0F), {.threads = 1});
  CHECK(fitted.value(sn::mean(visits)) ==
        doctest::Approx(expected.value(sn::mean(visits))).epsilon(1e-12));
  CHECK(fitted.value(sn::var(filled)) ==
        doctest::Approx(expected.value(sn::var(filled))).epsilon(1e-9));
  CHECK(fitted.value(sn::max(cost)) == expected.value(sn::max(cost)));
  CHECK(std::ranges::equal(fitted.value(towns), expected.value(towns)));
  CHECK(std::ranges::equal(fitted.value(towns).counts(), expected.value(towns).counts()));
}

TEST_CASE("every rank gets the fit of all the rows, with the same bits") {
  std::vector<record> const data = rows(50'000);
  using cuts = std::array<std::size_t, 4>;
  for (cuts const at : {cuts{0, 100, 30'000, 50'000}, cuts{0, 0, 50'000, 50'000}}) {
    auto const fitted =
        fit_across(part(data).subspan(at[rank_in()], at[rank_in() + 1] - at[rank_in()]));
    check_like_whole(fitted, data);

    std::string first = fitted.digest();
    MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
    CHECK(fitted.digest() == first);
  }
}

TEST_CASE("a rank may have several parts, or none") {
  std::vector<record> const data = rows(2000);
  using source = sn::detail::struct_source<part>;
  struct in_two {
    std::vector<source> all;
    [[nodiscard]] std::vector<source> parts() const { return all; }
  };
  part const first = part(data).first(700);
  part const second = part(data).subspan(700);
  in_two const whole{{source(first), source(second)}};

  auto const mine = sn::mpi::my_parts(whole, MPI_COMM_WORLD);
  CHECK(mine.size() == (rank_in() == 0 ? 0 : 1));
  auto const at_two = sn::params(rate = 2.0F);
  check_like_whole(sn::mpi::fit(features, mine, MPI_COMM_WORLD, at_two), data);
  check_like_whole(sn::mpi::fit(features, whole.all, MPI_COMM_SELF, at_two), data);
}

TEST_CASE("each communicator fits by itself") {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, static_cast<int>(rank_in() % 2), 0, &half);
  bool const is_alone = rank_in() == 1;
  std::vector<record> const data = rows(600, is_alone ? 5 : 6);
  part const mine = is_alone ? data : part(data).subspan(300 * rank_in(half), 300);
  check_like_whole(fit_across(mine, 2, half), data);
  MPI_Comm_free(&half);
}

TEST_CASE("a failure on one rank is thrown on all") {
  std::vector<record> data = rows(100);
  CHECK(error_of([&] { static_cast<void>(fit_across(data, rank_in() == 2 ? 3 : 2)); }) ==
        "rank 0: the two states were accumulated with different values of param 'rate'");
  CHECK(error_of([] { static_cast<void>(fit_across({})); }) ==
        "rank 0: mean(visits): there are no values to fit");

  std::stop_source stop;
  if (rank_in() == 1) stop.request_stop();
  CHECK_THROWS_AS(
      static_cast<void>(sn::mpi::fit(features, part(data), MPI_COMM_WORLD, sn::params(rate = 2.0F),
                                     {.stop = stop.get_token()})),
      sn::stopped);

  if (rank_in() != 0) data[7 * rank_in()].price = 5000;
  CHECK(error_of([&] { static_cast<void>(fit_across(data)); }).starts_with("rank 1: row 7: "));
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int const status = size == 3 ? doctest::Context(argc, argv).run() : 2;
  MPI_Finalize();
  return status;
}
