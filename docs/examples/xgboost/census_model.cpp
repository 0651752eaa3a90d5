// Both ends of a model's life, around train.py:
//
//   census_model prepare FOLDER   fits the features, and writes the matrices to train and test on
//   census_model serve FOLDER     serves the raw test rows one by one, through XGBoost's C API
//
// It reads UCI Adult from $SINTER_DATA/census, or else makes synthetic rows.

#include "../census.hpp"
#include "../synthetic_census.hpp"

#include <sinter/io/npy.hpp>
#include <sinter/sinter.hpp>
#include <sinter/stream.hpp>

#include <xgboost/c_api.h>

#include <cstdio>

namespace sn = sinter;
using namespace sinter::literals;

namespace {

inline constexpr auto label =
    sn::pipeline(sn::output<"rich">(sn::column<"label", std::string_view> == ">50K"_k));

sn::csv_source rows_of(std::string const& folder, bool for_training) {
  if (char const* const data = std::getenv("SINTER_DATA")) {  // NOLINT(concurrency-mt-unsafe)
    return census::read(
        data + std::string(for_training ? "/census/adult.data" : "/census/adult.test"),
        for_training ? 0 : 1);
  }
  std::string const path = folder + (for_training ? "/train.csv" : "/test.csv");
  census::write_synthetic(path, for_training ? 2'000 : 5'000);
  return census::read(path);
}

void prepare(std::string const& folder) {
  auto const training = rows_of(folder, true);
  auto const fitted = sn::fit(census::features{}, training);
  fitted.save(folder + "/features.sinter");
  fitted.transform(training, sn::to_npy<float>(folder + "/train.npy"));
  fitted.transform(rows_of(folder, false), sn::to_npy<float>(folder + "/test.npy"));
  sn::fit(label, training).transform(training, sn::to_npy<float>(folder + "/labels.npy"));
}

void require(int status) {
  if (status != 0) throw std::runtime_error(XGBGetLastError());
}

class model {
 public:
  explicit model(std::string const& path) {
    require(XGBoosterCreate(nullptr, 0, &booster_));
    require(XGBoosterLoadModel(booster_, path.c_str()));
    require(XGBoosterSetParam(booster_, "nthread", "1"));
  }
  model(model const&) = delete;
  model& operator=(model const&) = delete;
  ~model() { XGBoosterFree(booster_); }

  float predict(float const* input, sn::matrix_shape shape) const {
    // The matrix is described in NumPy's array interface, and is not copied.
    char matrix[160];
    static_cast<void>(std::snprintf(
        matrix, sizeof matrix,
        R"({"data": [%zu, true], "shape": [%zu, %zu], "typestr": "<f4", "version": 3})",
        reinterpret_cast<std::uintptr_t>(input), shape.rows, shape.columns));
    char const* const options = R"({"type": 0, "training": false, "iteration_begin": 0,
        "iteration_end": 0, "strict_shape": false, "cache_id": 0, "missing": NaN})";
    bst_ulong const* sizes = nullptr;
    bst_ulong dimensions = 0;
    float const* predictions = nullptr;
    require(XGBoosterPredictFromDense(booster_, matrix, options, nullptr, &sizes, &dimensions,
                                      &predictions));
    return predictions[0];
  }

 private:
  BoosterHandle booster_ = nullptr;
};

void serve(std::string const& folder) {
  auto const served = sn::load(census::features{}, folder + "/features.sinter");
  model const trees(folder + "/model.json");
  for (auto const& person : sn::stream::rows(rows_of(folder, false), census::features{})) {
    float input[13];
    sn::matrix_shape const shape = sn::stack<float>(served, person, input, sn::allow_unknown_ids);
    float const chance = trees.predict(input, shape);
    std::printf("%.9g\n", static_cast<double>(chance));
  }
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) return std::puts("usage: census_model prepare|serve FOLDER");
  (std::string_view(arguments[1]) == "prepare" ? prepare : serve)(arguments[2]);
} catch (std::exception const& failure) {
  static_cast<void>(std::fprintf(stderr, "%s\n", failure.what()));
  return 1;
}
