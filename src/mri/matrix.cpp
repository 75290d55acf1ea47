#include "mri/matrix.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "data/host_cast.hpp"

namespace ndcl::detail {
namespace {

using Dense = Eigen::MatrixXcf;

/// Up to here all eigenvectors are cheap.
constexpr Eigen::Index small_rows = 256;

Dense dense(const Matrix& matrix) {
  return Eigen::Map<const Dense>(matrix.values.data(), static_cast<Eigen::Index>(matrix.rows),
                                 static_cast<Eigen::Index>(matrix.columns));
}

Matrix plain(const Dense& values) {
  Matrix matrix(values.rows(), values.cols());
  std::copy_n(values.data(), values.size(), matrix.values.begin());
  return matrix;
}

// One instance of Eigen's product, since each takes seconds to compile.
Dense times(const Dense& a, const Dense& b) {
  return a * b;
}

}  // namespace

Matrix Matrix::first_columns(std::size_t count) const {
  Matrix part(rows, count);
  std::copy_n(values.begin(), part.values.size(), part.values.begin());
  return part;
}

NDArray Matrix::as_array(DType dtype) const {
  return cast_on_host({Shape{rows, columns}, values}, dtype);
}

PrincipalAxes::PrincipalAxes(const Matrix& matrix) : vectors(0, 0) {
  Dense data = dense(matrix);
  if (const float largest = data.cwiseAbs().maxCoeff(); largest > 0) data *= 1 / largest;
  const bool is_tall = data.rows() > std::max(data.cols(), small_rows);
  const Eigen::SelfAdjointEigenSolver<Dense> solved(is_tall ? times(data.adjoint(), data)
                                                            : times(data, data.adjoint()));
  Dense found = solved.eigenvectors().rowwise().reverse();
  if (is_tall) found = times(data, found);

  const Eigen::VectorXf values = solved.eigenvalues().reverse();
  for (Eigen::Index i = 0; i < found.cols(); ++i) {
    Eigen::Index largest = 0;
    found.col(i).cwiseAbs2().maxCoeff(&largest);
    found.col(i) *= std::conj(found(largest, i));
    found.col(i).normalize();
    powers.push_back(values[0] > 0 ? values[i] / values[0] : 0);
  }
  vectors = plain(found);
}

std::vector<float> eigenvalues_of(const Matrix& matrix) {
  const Eigen::VectorXf values =
      Eigen::SelfAdjointEigenSolver<Dense>(dense(matrix), Eigen::EigenvaluesOnly)
          .eigenvalues()
          .reverse();
  return {values.begin(), values.end()};
}

Matrix solved(const Matrix& a, const Matrix& b) {
  return plain(dense(a).llt().solve(dense(b)));
}

Matrix adjoint_times(const Matrix& a, const Matrix& b) {
  return plain(times(dense(a).adjoint(), dense(b)));
}

Matrix times_own_adjoint(const Matrix& a) {
  return plain(times(dense(a), dense(a).adjoint()));
}

}  // namespace ndcl::detail
