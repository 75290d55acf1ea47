#include "motion/movements.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace ndcl::detail {

std::vector<Affine> generators_for(MotionModel model, const FrameGrid& grid) {
  std::vector<Affine> all;
  for (int row = 0; std::cmp_less(row, grid.rank); ++row) {
    if (grid.shape[row] == 1) continue;
    all.emplace_back(Affine::Zero())(row, 3) = 1;
    for (int column = 0; std::cmp_less(column, grid.rank); ++column) {
      if (grid.shape[column] == 1) continue;
      if (model == MotionModel::affine) all.emplace_back(Affine::Zero())(row, column) = 1;
      if (model != MotionModel::rigid || column >= row) continue;
      all.emplace_back(Affine::Zero())(row, column) = 1;
      all.back()(column, row) = -1;
    }
  }
  return all;
}

Affine finite_movement(const Affine& change, MotionModel model) {
  Affine result = Affine::Identity() + change;
  const Eigen::Vector3d turn(change(2, 1), change(0, 2), change(1, 0));
  if (model == MotionModel::rigid && turn.norm() > 0)
    result.topLeftCorner<3, 3>() = Eigen::AngleAxisd(turn.norm(), turn.normalized()).matrix();
  return result;
}

bool is_distorted(const Affine& movement) {
  const Eigen::Matrix3d linear = movement.topLeftCorner<3, 3>();
  return !(std::max(linear.norm(), linear.inverse().norm()) < 2 * std::numbers::sqrt3);
}

double displacement(const Affine& difference, const Eigen::Vector3d& half_lengths) {
  double sum = 0;
  for (int i = 0; i < 16; ++i) {
    const double entry = difference.data()[i];
    sum += entry * entry * (i < 12 ? std::pow(half_lengths.data()[i / 4], 2) / 3 : 1);
  }
  return std::sqrt(sum);
}

void Pace::follow(const Eigen::MatrixXd& curvature, const Eigen::VectorXd& step) {
  if (last_step.size() > 0) {
    const Eigen::VectorXd last = curvature.lazyProduct(last_step);
    const double left = last.dot(step) / last.dot(last_step);
    if (std::isfinite(left))
      factor = std::clamp(factor / std::clamp(1 - left, 0.4, 3.0), 1e-3, 50.0);
  }
  last_step = step;
}

}  // namespace ndcl::detail
