#include "ndcl/process/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

void check_planned(std::string_view role, const ArraySpec& planned, const NDArray& array,
                   std::string_view advice) {
  if (array.spec() == planned) return;
  throw UsageError(fmt::format("this plan's {} is {}, not {}; {}", role, to_string(planned),
                               to_string(array.spec()), advice));
}

}  // namespace

void Plan::assign_targets(const CLapp& app, const std::vector<ArraySpec>& outputs) {
  // From the last pass back, each writes to any fitting array that the next one does not.
  targets_.resize(outputs.size());
  scratch_.reserve(outputs.size());
  for (std::size_t pass = outputs.size() - 1; pass-- > 0;) {
    const ArraySpec& spec = outputs[pass];
    const NDArray* const next = targets_[pass + 1];
    if (next != nullptr && spec == output()) continue;
    const auto free = std::ranges::find_if(
        scratch_, [&](const NDArray& array) { return array.spec() == spec && &array != next; });
    targets_[pass] = free != scratch_.end() ? &*free : &scratch_.emplace_back(spec);
  }
  for (NDArray& array : scratch_) {
    static_cast<void>(array.buffer(app, Access::overwrite));
    scratch_bytes_ += array.bytes();
  }
}

void Plan::run(const Stream& stream, const NDArray& input, NDArray& output) {
  check_planned("input", this->input(), input, "make another plan for it");
  check_planned("output", this->output(), output, "give it NDArray(plan.output())");
  if (input.overlaps(output)) {
    throw UsageError("a plan cannot write over its own input; give it another output array");
  }
  const NDArray* source = &input;
  for (std::size_t pass = 0; pass < functions_.size(); ++pass) {
    NDArray& target = targets_[pass] != nullptr ? *targets_[pass] : output;
    if (target.count() > 0) functions_[pass](stream, *source, target);
    source = &target;
  }
}

}  // namespace ndcl
