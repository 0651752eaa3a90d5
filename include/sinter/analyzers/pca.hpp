#pragma once

// Needs Eigen 3.4 on the include path, so it is not part of sinter.hpp.

#include <sinter/analyzers/covariance.hpp>

#include <Eigen/Eigenvalues>

namespace sinter {

struct pca_options {
  /// How many components to keep. 0 keeps all.
  int output_dim = 0;
};

namespace combiners {

template <class T, class Components>
struct pca : sum_products<T> {
  static constexpr std::string_view name = "pca";
  static constexpr attribute attributes[] = {{"output_dim", Components::value}};

  static dense_matrix extract(detail::co_moments const& state) {
    Eigen::MatrixXd const lower = state.lower_covariance();
    if (Components::value > lower.cols()) {
      fail<undefined_statistic>(
          {".output_dim is more than the ", std::to_string(lower.cols()), " values in each row"});
    }
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> const solver(lower);
    if (solver.info() != Eigen::Success) fail<undefined_statistic>({"no eigenvectors were found"});

    detail::row_major axes(lower.rows(), Components::value == 0 ? lower.cols() : Components::value);
    for (Eigen::Index i = 0; i < axes.cols(); ++i) {
      auto const axis = solver.eigenvectors().col(lower.cols() - 1 - i);
      Eigen::Index largest = 0;
      axis.cwiseAbs().maxCoeff(&largest);
      axes.col(i) = axis[largest] < 0 ? -1.0 * axis : 1.0 * axis;
    }
    return detail::to_dense(axes);
  }
};

}  // namespace combiners

namespace functions {

template <class T, real Result>
struct project : row_function<checked<vec<Result>>(vec<T>, dense_matrix), evaluation::guarded> {
  static constexpr std::string_view name = "project";
  static constexpr std::string_view failure = "the row has not as many values as were fitted";
  static constexpr bool uses_workspace = true;
  static constexpr bool copies_inputs = true;
  static constexpr bool exact = false;

  [[gnu::noinline]] static checked<vec<Result>> eval(workspace& memory, vec<T> x,
                                                     dense_matrix const& matrix) {
    if (x.size() != matrix.rows) return {{}, false};
    std::size_t const width = matrix.columns;
    auto* const out = memory.allocate<Result>(width);
    fill<16>(x, matrix, 0, out);
    return {{out, width}, true};
  }

 private:
  /// The results from `first` on, `Count` at a time so that their sums stay in registers.
  template <std::size_t Count>
  [[gnu::always_inline]] static void fill(vec<T> x, dense_matrix const& matrix, std::size_t first,
                                          Result* out) {
    for (; first + Count <= matrix.columns; first += Count) {
      double sums[Count]{};
      double const* row = matrix.values.data() + first;
      for (std::size_t i = 0; i < x.size(); ++i) {
#pragma GCC unroll 16
        for (std::size_t k = 0; k < Count; ++k)
          sums[k] += static_cast<double>(x[i]) * row[i * matrix.columns + k];
      }
      for (std::size_t k = 0; k < Count; ++k) out[first + k] = static_cast<Result>(sums[k]);
    }
    if constexpr (Count > 1) fill<Count / 2>(x, matrix, first, out);
  }
};

}  // namespace functions

namespace mistakes {

template <text Column, int OutputDim>
struct bad_output_dim {
  static_assert(accepts<Column>,
                "sinter: .output_dim cannot be negative; leave it out to keep all");
};

template <text Column>
struct not_a_matrix {
  static_assert(accepts<Column>,
                "sinter: project needs a matrix; pass pca(x), or a param that is a dense_matrix");
};

}  // namespace mistakes

/// The principal axes of a vec, as the columns of a `dense_matrix`, most variance first. The
/// largest entry of each is positive.
template <pca_options Options = pca_options{}, class X>
constexpr auto pca(X /*x*/) {
  if constexpr (!std::is_void_v<detail::vec_mistake<"pca", X>>) {
    return detail::vec_mistake<"pca", X>{};
  } else if constexpr (Options.output_dim < 0) {
    return mistake<mistakes::bad_output_dim<detail::subject_of<X>, Options.output_dim>>{};
  } else {
    using components = std::integral_constant<int, Options.output_dim>;
    return statistic_t<combiners::pca<value_t<X>, components>, X>{};
  }
}

/// A vec times a matrix. It does not centre: subtract the elementwise mean first. Doubles give
/// doubles, and other numbers floats.
template <class X, class Matrix>
constexpr auto project(X /*x*/, Matrix /*matrix*/) {
  if constexpr (!std::is_void_v<detail::vec_mistake<"project", X>>) {
    return detail::vec_mistake<"project", X>{};
  } else if constexpr (reported<Matrix>) {
    return invalid{};
  } else if constexpr (!requires { requires std::same_as<cell_t<Matrix>, dense_matrix>; }) {
    return mistake<mistakes::not_a_matrix<detail::subject_of<X>>>{};
  } else {
    return call<functions::project<value_t<X>, detail::scaled_type<X>>, X, Matrix>{};
  }
}

}  // namespace sinter
