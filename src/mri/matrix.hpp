#pragma once

#include <complex>
#include <cstddef>
#include <vector>

#include "ndcl/data/ndarray.hpp"

// The small, dense algebra of calibration, on the host. Only this module's source compiles Eigen.

namespace ndcl::detail {

struct Matrix {
  using Value = std::complex<float>;

  Matrix(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), values(rows * columns) {}

  Value& operator()(std::size_t row, std::size_t column) { return values[row + rows * column]; }
  Value operator()(std::size_t row, std::size_t column) const {
    return values[row + rows * column];
  }

  [[nodiscard]] Matrix first_columns(std::size_t count) const;
  [[nodiscard]] NDArray as_array(DType dtype) const;

  std::size_t rows;
  std::size_t columns;
  std::vector<Value> values;
};

/// The eigenvectors of the sum of c c' over a matrix's columns c, the strongest first. Of a tall
/// matrix there may be only as many as it has columns.
struct PrincipalAxes {
  explicit PrincipalAxes(const Matrix& matrix);

  /// Each has its largest element real and positive.
  Matrix vectors;
  /// The eigenvalues, over the largest.
  std::vector<float> powers;
};

/// Of a Hermitian matrix that is given by its lower triangle, the largest first.
std::vector<float> eigenvalues_of(const Matrix& matrix);

/// The x of a x = b, for a Hermitian a that is positive definite.
Matrix solved(const Matrix& a, const Matrix& b);

/// a' b
Matrix adjoint_times(const Matrix& a, const Matrix& b);

/// a a'
Matrix times_own_adjoint(const Matrix& a);

}  // namespace ndcl::detail
