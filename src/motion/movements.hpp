#pragma once

#include <string_view>
#include <vector>

#include "motion/grids.hpp"
#include "ndcl/motion/register.hpp"

// What the fits of a matrix share.

namespace ndcl::detail {

struct FrameMotion {
  /// From a place in the reference to where it has moved, both as `FrameGrid::centred` gives them.
  Affine movement = Affine::Identity();
  /// What went wrong, to follow the frame's name; empty if nothing did.
  std::string_view failure{};
};

/// The small movements that a model is made of.
std::vector<Affine> generators_for(MotionModel model, const FrameGrid& grid);

/// The movement for a sum of those. A rigid one stays rigid at any size.
Affine finite_movement(const Affine& change, MotionModel model);

/// Whether it stretches or shrinks about twofold.
bool is_distorted(const Affine& movement);

/// The root mean square of a difference of movements over a box with those half lengths.
double displacement(const Affine& difference, const Eigen::Vector3d& half_lengths);

/// Noise and a partial overlap make the curvature a guess. How much of the last step is still left
/// to do corrects it.
struct Pace {
  void follow(const Eigen::MatrixXd& curvature, const Eigen::VectorXd& step);

  double factor = 1;
  Eigen::VectorXd last_step{};
};

}  // namespace ndcl::detail
