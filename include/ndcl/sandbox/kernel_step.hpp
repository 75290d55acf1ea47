#pragma once

#include <map>
#include <memory>
#include <string>

#include "ndcl/core/handle.hpp"
#include "ndcl/process/step.hpp"
#include "ndcl/sandbox/kernel_call.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// A kernel as a step. Its first input without a value gets the array, cast to the declared type,
/// and its first output is the result. Without such an input it works on that output in place.
/// Its other arrays may be @NAME.
/// It runs unguarded in this process, so try it in a Sandbox first.
class KernelStep final : public Step<KernelCall> {
 public:
  /// Compiles the file to learn its signature, on the device that NDCL_DEVICE names or else the
  /// best. Throws FileError or BuildError.
  explicit KernelStep(KernelCall call);

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Geometry geometry(const ArraySpec& input, Geometry geometry) const override;

 private:
  [[nodiscard]] std::shared_ptr<const Process> resolved(detail::Resolver& resolver) const override;
  void build(PlanBuilder& builder) const override;

  /// With an array of the right shape and type for each @NAME.
  [[nodiscard]] KernelCall call() const;

  struct Known;
  detail::Shared<Known> known_;
  /// The arguments that are @NAME.
  std::map<std::string, Operand> named_;
};

}  // namespace ndcl
#pragma GCC visibility pop
