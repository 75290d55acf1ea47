#pragma once

#include "ndcl/runtime/clapp.hpp"

namespace ndcl::cli {

struct Verdict {
  std::string name;
  /// Empty if the device gave the known answer.
  std::string failure;
  double seconds = 0;
};

/// Runs each kind of kernel on data whose answer has a closed form.
void test_device(const CLapp& app, const std::function<void(const Verdict&)>& report);

}  // namespace ndcl::cli
