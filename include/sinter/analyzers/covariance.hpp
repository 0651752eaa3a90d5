#pragma once

// Needs Eigen 3.4 on the include path, so it is not part of sinter.hpp.

#include <sinter/analyzers/scope.hpp>

#pragma GCC diagnostic push
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <Eigen/Core>
#pragma GCC diagnostic pop

#include <algorithm>
#include <vector>

namespace sinter {

/// A fitted matrix of doubles, row by row.
struct dense_matrix {
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  std::vector<double> values;

  [[nodiscard]] double operator()(std::size_t row, std::size_t column) const {
    return values[row * columns + column];
  }

  template <class Fields>
  void summarize(Fields& fields) const {
    fields("rows", rows)("columns", columns)("values", values);
  }
  void write(byte_writer& out) const { out(rows, columns, values); }
  void read(byte_reader& in) {
    in(rows, columns, values);
    if (rows == 0 || values.size() % rows != 0 || values.size() / rows != columns) in.reject();
  }
};

namespace detail {

using row_major = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline dense_matrix to_dense(row_major const& matrix) {
  return {static_cast<std::uint64_t>(matrix.rows()),
          static_cast<std::uint64_t>(matrix.cols()),
          {matrix.data(), matrix.data() + matrix.size()}};
}

/// A count, a mean, and the sum of the products of distances from it. Sums of raw products would
/// cancel when the mean is large.
class co_moments {
 public:
  /// 8,192 positions take 512 MB for each state.
  static constexpr std::size_t widest = 8192;

  /// `rows` has one row of the data in each column, and is spoilt.
  void add(Eigen::Ref<Eigen::MatrixXd> rows) {
    if (rows.cols() == 0) return;
    Eigen::VectorXd const origin = rows.col(0);
    rows.colwise() -= origin;
    Eigen::VectorXd const offset = rows.rowwise().mean();
    rows.colwise() -= offset;
    move_mean(static_cast<double>(rows.cols()), origin + offset);
    products_.selfadjointView<Eigen::Lower>().rankUpdate(rows);
  }

  void merge(co_moments const& other) {
    if (other.count_ == 0) return;
    move_mean(other.count_, other.mean_);
    products_ += other.products_;
  }

  /// Only its lower triangle is filled.
  [[nodiscard]] Eigen::MatrixXd lower_covariance() const {
    if (count_ == 0) fail<undefined_statistic>({"there are no values to fit"});
    if (!products_.allFinite()) fail<undefined_statistic>({"a value is infinite, or too large"});
    return products_ / count_;
  }

  void write(byte_writer& out) const {
    out(count_, std::vector(mean_.data(), mean_.data() + mean_.size()),
        std::vector(products_.data(), products_.data() + products_.size()));
  }
  void read(byte_reader& in) {
    std::vector<double> mean;
    std::vector<double> products;
    in(count_, mean, products);
    if (products.size() != mean.size() * mean.size() || mean.empty() != (count_ == 0))
      return in.reject();
    auto const width = std::ssize(mean);
    mean_ = Eigen::VectorXd::Map(mean.data(), width);
    products_ = Eigen::MatrixXd::Map(products.data(), width, width);
  }

 private:
  /// Takes in more rows with this mean, but for their own products.
  void move_mean(double count, Eigen::VectorXd const& mean) {
    require_width(static_cast<std::size_t>(mean_.size()), static_cast<std::size_t>(mean.size()));
    if (count_ == 0) {
      mean_ = mean;
      products_.setZero(mean.size(), mean.size());
    }
    Eigen::VectorXd const distance = mean - mean_;
    double const share = count / (count_ + count);
    for (Eigen::Index i = 0; i < distance.size(); ++i) {
      Eigen::Index const below = distance.size() - i;
      products_.col(i).tail(below) += share * count_ * distance[i] * distance.tail(below);
    }
    mean_ += share * distance;
    count_ += count;
  }

  double count_ = 0;
  Eigen::VectorXd mean_;
  Eigen::MatrixXd products_;
};

}  // namespace detail

namespace combiners {

template <class T>
struct sum_products {
  using State = detail::co_moments;
  using shared = sum_products;
  static constexpr std::string_view name = "co_moments";
  static constexpr int version = 1;

  /// Leaves out the rows that hold a NaN, and returns how many are left.
  static std::size_t add(State& state, std::span<vec<T> const> rows) {
    if (rows.empty()) return 0;
    std::size_t const width = rows[0].size();
    if (width == 0 || width > State::widest) {
      fail<undefined_statistic>(
          {"a covariance needs 1 to 8192 values in each row, not ", std::to_string(width)});
    }
    Eigen::MatrixXd block(width, std::min<std::size_t>(rows.size(), 512));
    std::size_t kept = 0;
    Eigen::Index waiting = 0;
    for (vec<T> const row : rows) {
      std::transform(row.begin(), row.end(), block.col(waiting).data(),
                     [](T value) { return static_cast<double>(value); });
      if (real<T> && block.col(waiting).hasNaN()) continue;
      ++kept;
      if (++waiting == block.cols()) state.add(block.leftCols(std::exchange(waiting, 0)));
    }
    state.add(block.leftCols(waiting));
    return kept;
  }
  static void merge(State& into, State const& from) { into.merge(from); }
};

template <class T>
struct covariance : sum_products<T> {
  static constexpr std::string_view name = "covariance";
  static dense_matrix extract(detail::co_moments const& state) {
    Eigen::MatrixXd const lower = state.lower_covariance();
    return detail::to_dense(lower.selfadjointView<Eigen::Lower>());
  }
};

}  // namespace combiners

namespace detail {

/// Why X is not numbers in a vec, or void.
template <text Name, class X>
using vec_mistake = scope_mistake<Name, whole_scope<true>, X>;

}  // namespace detail

/// The population covariance of the positions of a vec, as a `dense_matrix`. Rows with a NaN are
/// left out.
template <class X>
constexpr auto covariance(X /*x*/) {
  if constexpr (std::is_void_v<detail::vec_mistake<"covariance", X>>) {
    return statistic_t<combiners::covariance<value_t<X>>, X>{};
  } else {
    return detail::vec_mistake<"covariance", X>{};
  }
}

}  // namespace sinter
