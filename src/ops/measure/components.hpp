#pragma once

#include "process/batches.hpp"
#include "process/kernel_set.hpp"

namespace ndcl::detail {

/// The connected components of an array.
struct Components {
  /// Adds the passes that number them. Throws MemoryError if there is no telling them apart in 32
  /// bits, which batches can.
  void add_to(PlanBuilder& builder) const;

  /// The same for an array in batches along its last axis, whose output it writes.
  /// `seeding` turns a batch into 2 at seeds, 1 where it is barred and else 0. The output then says
  /// what the seeds reach.
  void run(Batches& batches, const std::optional<Pipeline>& seeding = {}) const;

  /// Throws Error unless the output's type holds that many labels.
  void check_count(std::size_t count) const;
  [[nodiscard]] KernelSet writing_kernels(const CLapp& app, std::size_t elements) const;

  std::string name;
  std::vector<std::size_t> axes;
  int connectivity;
  /// As bool, it says what is not a component that touches the outside.
  DType output;
  /// Whether they are made of zeros. The outside is then the first.
  bool has_outside = false;
  /// Those whose ends touch it.
  std::vector<std::size_t> open_axes{};
  /// As `BitRows`, further elements that touch it.
  std::shared_ptr<const NDArray> seeds = std::make_shared<NDArray>(Shape{0}, DType::uint32);
};

}  // namespace ndcl::detail
