#pragma once

#include "reference/reference.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

namespace ndcl::test {

/// Runs a step and compares it with its reference.
template <class StepType>
void check_step(Treat treat, const NDArray& input, const typename StepType::Options& options) {
  const StepType step(options);
  INFO(step.text() << " on " << input.spec() << ", " << treat);
  CHECK_CLOSE(step.run(test_app(treat), input), reference(input, options));
}

/// Within a random budget, or failing that the least that the steps can do with. Gives the number
/// of slabs.
inline std::size_t run_in_slabs(const CLapp& app, const Pipeline& steps, const NDArray& input,
                                NDArray& result, Random& random, const Geometry& geometry = {}) {
  const XData data(input.clone(), geometry);
  // Thousands of slabs would only take time.
  for (std::size_t memory = pick(random, input.bytes() / 16 + 1, input.bytes());;) {
    try {
      return SlabRunner({app}, steps, {.memory = memory}).run(data, result).slabs.front();
    } catch (const MemoryError& error) {
      if (error.bytes_needed() <= memory) throw;
      memory = error.bytes_needed();
    }
  }
}

/// The values that steps make of a list.
template <class Result = float, class T>
std::vector<Result> result_of(Treat treat, const std::string& steps, std::vector<T> values) {
  return Pipeline::parse(steps)
      .run(test_app(treat), vector_of(std::move(values)))
      .template to_vector<Result>();
}

}  // namespace ndcl::test
