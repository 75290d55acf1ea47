#pragma once

#include <vector>

#include "ndcl/process/registry.hpp"

namespace ndcl {

/// In the order of the help.
enum class Subject {
  names,
  filter,
  pointwise,
  measure,
  restore,
  layout,
  motion,
  fourier,
  reconstruction,
  sandbox
};

struct BuiltinSteps {
  Subject subject;
  /// It gives the order within a subject, as that of static constructors differs among linkers.
  std::string_view file;
  void (*add_to)(Registry&);
};

std::vector<BuiltinSteps>& builtin_steps();

/// A constant of this type beside their definitions puts steps into `Registry::builtin`.
template <class... Steps>
struct Builtin {
  explicit Builtin(Subject subject, const char* file = __builtin_FILE()) {
    builtin_steps().push_back(
        {subject, file, [](Registry& registry) { (registry.add<Steps>(), ...); }});
  }
};

}  // namespace ndcl
