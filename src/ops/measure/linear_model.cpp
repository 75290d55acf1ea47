#include "ops/measure/linear_model.hpp"

#include <fmt/format.h>

#include <Eigen/SVD>
#include <cmath>
#include <limits>

#include "ndcl/core/error.hpp"
#include "ops/composing.hpp"

namespace ndcl::detail {
namespace {

using Eigen::MatrixXd;

/// Files give a design to about six digits.
constexpr double same_direction = 1e-4;

/// A list is one column.
MatrixXd matrix_in(const Operand& operand, std::string_view name) {
  const std::vector<double> values = known_values(operand, fmt::format("regress: {}=", name));
  const Shape shape = operand.array() ? operand.array()->shape() : Shape{values.size()};
  if (shape.significant_rank() > 2 || shape.count() == 0)
    throw UsageError(fmt::format("regress: {}= is {}, and no matrix", name, to_string(shape)));
  const auto rows = static_cast<Eigen::Index>(shape[0]);
  const MatrixXd matrix = MatrixXd::Map(values.data(), rows, std::ssize(values) / rows);
  for (Eigen::Index row = 0; row < rows; ++row) {
    if (matrix.row(row).allFinite()) continue;
    throw UsageError(
        fmt::format("regress: row {} of {}= has a missing or infinite value; put a "
                    "number there, such as 0",
                    row + 1, name));
  }
  return matrix;
}

NDArray stored(const MatrixXd& matrix) {
  return {Shape{static_cast<std::size_t>(matrix.rows()), static_cast<std::size_t>(matrix.cols())},
          std::vector(matrix.data(), matrix.data() + matrix.size())};
}

/// The singular value decomposition, without the directions that the design lacks.
struct Directions {
  explicit Directions(const MatrixXd& design) {
    Eigen::JacobiSVD<MatrixXd> svd(design, Eigen::ComputeThinU | Eigen::ComputeThinV);
    svd.setThreshold(std::numeric_limits<double>::epsilon() * static_cast<double>(design.rows()));
    frames = svd.matrixU().leftCols(svd.rank());
    regressors = svd.matrixV().leftCols(svd.rank());
    lengths = svd.singularValues().head(svd.rank());
  }

  MatrixXd frames;
  MatrixXd regressors;
  Eigen::VectorXd lengths;
};

bool lies_within(const Eigen::VectorXd& vector, const MatrixXd& orthonormal) {
  const Eigen::VectorXd rest = vector - orthonormal * (orthonormal.transpose() * vector);
  return rest.norm() <= same_direction * vector.norm();
}

MatrixXd design_of(const RegressOptions& options, Eigen::Index frames) {
  MatrixXd design = matrix_in(options.design, "design");
  if (design.rows() != frames && design.cols() == frames) design.transposeInPlace();
  if (design.rows() != frames) {
    throw UsageError(
        fmt::format("regress: the design is {}x{}, and needs a row for each of {} frames",
                    design.rows(), design.cols(), frames));
  }
  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(frames);
  if (options.intercept && !lies_within(ones, Directions(design).frames)) {
    design.conservativeResize(Eigen::NoChange, design.cols() + 1);
    design.rightCols(1) = ones;
  }
  return design;
}

/// A column for each. Regressors without a weight get 0.
MatrixXd contrasts_of(const Operand& contrast, Eigen::Index regressors) {
  MatrixXd given = matrix_in(contrast, "contrast");
  if (given.cols() > 1) given.transposeInPlace();
  if (given.rows() > regressors) {
    throw UsageError(fmt::format("regress: a contrast has {} weights, for {} regressors",
                                 given.rows(), regressors));
  }
  MatrixXd all = MatrixXd::Zero(regressors, given.cols());
  all.topRows(given.rows()) = given;
  return all;
}

}  // namespace

LinearModel::LinearModel(const RegressOptions& options, std::size_t frames) {
  const MatrixXd design = design_of(options, static_cast<Eigen::Index>(frames));
  const Directions own(design);
  if (own.lengths.size() == 0) throw UsageError("regress: the design has only zeros");
  const MatrixXd betas = own.lengths.cwiseInverse().asDiagonal() * own.regressors.transpose();

  const bool is_asked = options.contrast.array() || !options.contrast.numbers().empty();
  const MatrixXd contrasts = is_asked ? contrasts_of(options.contrast, design.cols())
                                      : MatrixXd::Identity(design.cols(), design.cols());
  MatrixXd effects = betas * contrasts;
  for (Eigen::Index k = 0; k < effects.cols(); ++k) {
    const bool is_estimable =
        !contrasts.col(k).isZero(0) && lies_within(contrasts.col(k), own.regressors);
    if (!is_estimable && is_asked) {
      throw UsageError(
          fmt::format("regress: contrast {} has no estimate; it is 0, or weighs regressors that "
                      "others add up to",
                      k + 1));
    }
    effects.col(k) *= is_estimable ? 1 / effects.col(k).norm() : std::nan("");
  }
  basis = stored(own.frames);
  to_betas = stored(betas);
  to_effects = stored(effects);
}

}  // namespace ndcl::detail
