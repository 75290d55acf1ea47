#pragma once

#include <ostream>

#include "ndcl/runtime/clapp.hpp"

namespace ndcl::test {

/// How ndcl is told to treat the device under test, so that any machine runs every code path.
enum class Treat {
  /// As what it is.
  natively,
  /// As a discrete GPU: the kernels shaped for one, and memory of its own.
  as_gpu,
  /// As a CPU: the kernels shaped for one.
  as_cpu,
  /// As the least of GPUs, with no doubles, no images and little memory.
  as_small
};
std::ostream& operator<<(std::ostream& out, Treat treat);

/// The device that NDCL_DEVICE chooses.
Device test_device(Treat treat = Treat::natively);

/// A CLapp that tests share, so that each kernel is built once.
const CLapp& test_app(Treat treat = Treat::natively);
void close_apps();

}  // namespace ndcl::test
