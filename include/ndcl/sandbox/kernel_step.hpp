#pragma once

#include <memory>

#include "ndcl/process/step.hpp"
#include "ndcl/sandbox/kernel_call.hpp"

namespace ndcl {

/// A kernel as a step. Its first input without a value gets the array, cast to the declared type,
/// and its first output is the result. Without such an input it works on that output in place.
/// It runs unguarded in this process, so try it in a Sandbox first.
class KernelStep final : public Step<KernelCall> {
 public:
  /// Compiles the file to learn its signature, on the device that NDCL_DEVICE names or else the
  /// best. Throws FileError or BuildError.
  explicit KernelStep(KernelCall call);

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Geometry geometry(const ArraySpec& input, Geometry geometry) const override;

 private:
  void build(PlanBuilder& builder) const override;

  struct Known;
  std::shared_ptr<Known> known_;
};

}  // namespace ndcl
