#pragma once

#include <string>

#include "reference/reference.hpp"

// Some steps need more than random values: motion, a trajectory, objects or noise. A scene is drawn
// to have that, together with the result that follows from it.

namespace ndcl::test {

struct Scene {
  XData input;
  /// What follows the step's name.
  std::string parameters;
  Expected expected;
  /// The most relative l2 error.
  double tolerance = 0;
  /// The step's further results.
  std::map<std::string, Expected> further{};
};

/// Throws for a step that has none. The operands are saved in `folder`.
Scene draw_scene(const std::string& step, Random& random, const ScratchFolder& folder);

/// In the l2 norm, and infinite for another shape.
double relative_error(const NDArray& result, const Expected& expected);

}  // namespace ndcl::test
