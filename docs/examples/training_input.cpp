// A shuffled, batched, prefetched training input, built on a fitted pipeline.

#include <sinter/io/csv.hpp>
#include <sinter/sinter.hpp>
#include <sinter/stream.hpp>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <span>
#include <string>
#include <string_view>

namespace sn = sinter;
namespace st = sinter::stream;

inline constexpr auto age = sn::column<"age", float>;
inline constexpr auto job = sn::column<"job", std::string_view>;
inline constexpr auto senior = sn::column<"senior", float>;

inline constexpr auto features = sn::pipeline(
    sn::output<"age">(sn::scale_to_z_score(age)),
    sn::output<"job">(sn::compute_and_apply_vocabulary(job)), sn::output<"senior">(senior));

namespace {

void write_people(char const* path) {
  std::ofstream file(path);
  file << "age,job,senior\n";
  for (int i = 0; i < 2000; ++i) {
    int const years = 20 + i * 7 % 45;
    file << years << ',' << (i % 3 == 0 ? "Sales" : "Craft") << ',' << (years > 42) << '\n';
  }
}

/// Logistic regression on one feature.
struct model {
  float weight = 0;
  float bias = 0;

  [[nodiscard]] float predict(float x) const { return 1 / (1 + std::exp(-weight * x - bias)); }

  void step(std::span<float const> inputs, std::span<float const> labels) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      float const miss = predict(inputs[i]) - labels[i];
      weight -= 0.05F * miss * inputs[i];
      bias -= 0.05F * miss;
    }
  }
};

inline constexpr auto encoded =
    sn::pipeline(sn::output<"job">(sn::target_encode(job, sn::labels(senior))));

/// Whether both inputs of a target-encoded pipeline have a batch.
bool encodes_targets(auto const& train, auto const& validation) {
  auto const fitted = sn::fit(encoded, train);
  auto const training =
      st::fitted_rows(train, fitted) | st::shuffle(1000) | st::batch(32) | st::transform(fitted);
  auto const held_out = validation | st::batch(32) | st::transform(fitted, sn::new_rows);
  return (*training.begin()).size() == 32 && (*held_out.begin()).size() == 32;
}

}  // namespace

int main() {
  write_people("people.csv");
  model net;

  auto const people = st::rows(sn::csv("people.csv"), features);
  auto const [train, validation] = st::split(people, 0.2);
  auto const fitted = sn::fit(features, train);

  auto const input = train | st::shuffle(1000, /*seed=*/7) | st::batch(32) | st::transform(fitted) |
                     st::prefetch(2);

  for (int epoch = 0; epoch < 3; ++epoch) {
    for (auto const& batch : input) net.step(sn::get<"age">(batch), sn::get<"senior">(batch));
  }

  auto const [known, unseen] = st::split_by_key(people, age, 0.2);
  if (std::ranges::distance(known) + std::ranges::distance(unseen) != 2000) return 1;

  auto batches = input.begin();
  for (int step = 0; step < 10; ++step, ++batches) {
    net.step(sn::get<"age">(*batches), sn::get<"senior">(*batches));
  }
  std::string const checkpoint = batches.save().bytes();

  // Later, perhaps in another program:
  for (auto rest = input.resume(st::position(checkpoint)); rest != input.end(); ++rest) {
    net.step(sn::get<"age">(*rest), sn::get<"senior">(*rest));
  }

  int right = 0;
  int total = 0;
  for (auto const& row : validation | st::transform(fitted)) {
    right += (net.predict(sn::get<"age">(row)) > 0.5F) == (sn::get<"senior">(row) == 1) ? 1 : 0;
    ++total;
  }
  std::printf("%d of %d held-out rows are right\n", right, total);
  bool const encodes = encodes_targets(train, validation);
  std::remove("people.csv");
  return encodes && right > total * 9 / 10 ? 0 : 1;
}
