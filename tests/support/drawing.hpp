#pragma once

#include <map>
#include <string>
#include <string_view>

#include "ndcl/process/registry.hpp"
#include "support/arrays.hpp"

namespace ndcl::test {

/// The same numbers for a name, whatever other tests there are. NDCL_TEST_SEED=N gives others.
Random random_for(std::string_view name);

/// From `low` to `high`, with each order of magnitude as likely as another.
std::size_t pick_magnitude(Random& random, std::size_t low, std::size_t high);

/// As `pick_magnitude`, but half of the time a prime.
std::size_t pick_length(Random& random, std::size_t most);

/// `shape` with some lengths of 1.
Shape broadcast_shape(Random& random, Shape shape);

enum class Scope {
  /// Two to four axes and small windows.
  everyday,
  /// Any rank, length and window, so far as a reference can follow in a second.
  whole_range
};

/// A step's parameters and its input's shape and type. The step may refuse them.
class DrawnCase {
 public:
  using Words = std::map<std::string, std::string>;

  DrawnCase(Random& random, const StepInfo& step, Scope scope);

  ArraySpec spec;
  Words words;
  std::string text;
  /// Whether the step has lists for the axes that `axes` names, and that is left out.
  bool lists_no_axes = false;

 private:
  std::string among(std::string_view choices);
  std::string some_axes(bool takes_all);
  std::string file_of(const Shape& shape);
  std::string weights();
  std::string number(const std::string& name, std::size_t axis);
  std::string value(const StepInfo::Parameter& parameter, std::size_t axis);

  Random& random_;
  Scope scope_;
  Shape window_;
  ScratchFolder folder_;
};

}  // namespace ndcl::test
