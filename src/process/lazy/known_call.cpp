#include "process/lazy/known_call.hpp"

#include <unordered_map>

#include "core/per_thread.hpp"
#include "process/lazy/layout.hpp"
#include "process/lazy/step_op.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t most_known_calls = 64;

struct Outcome {
  std::shared_ptr<const Op> op;
  ArraySpec stored;
  /// Without its values.
  ArrayState output;
  std::vector<std::string> notes;
  /// The key has the address of its header.
  std::shared_ptr<const Geometry> input_geometry;
};

std::unordered_map<std::string, Outcome>& outcomes() {
  return per_thread<std::unordered_map<std::string, Outcome>>();
}

}  // namespace

std::shared_ptr<const Op> sole_op(const LazyPointer& input, const Lazy& output) {
  const std::scoped_lock lock(graph_mutex());
  const Call* const call = output.call.get();
  return call != nullptr && call->specs.empty() && call->inputs == std::vector{input} ? call->op
                                                                                      : nullptr;
}

KnownCall::KnownCall(const Array& input, const Pipeline& steps, const ApplyOptions& options) {
  const Lazy& values = *state_of(input).lazy;
  if (steps.size() != 1 || !options.inputs.empty() || !options.outputs.empty() || values.number ||
      values.is_table)
    return;
  // What a composite step records may depend on the values.
  if (dynamic_cast<const Composite*>(&steps[0]) != nullptr) return;
  key_ = identity_of(steps[0]);
  if (key_.empty()) return;
  append_key(key_, options.follows_numpy);
  append_kind(key_, input);
  input_ = state_of(input);
}

std::optional<Applied> KnownCall::repeat() const {
  const auto found = outcomes().find(key_);
  if (found == outcomes().end()) return std::nullopt;
  // Recording may evaluate, and so come here again.
  Outcome known = found->second;
  known.output.lazy = record(std::move(known.op), {input_.lazy}, known.stored);
  return Applied{Array(std::move(known.output)), {}, std::move(known.notes)};
}

void KnownCall::remember(const Applied& applied) const {
  if (key_.empty()) return;
  ArrayState output = state_of(applied.output);
  const LazyPointer values = std::move(output.lazy);
  std::shared_ptr<const Op> op = sole_op(input_.lazy, *values);
  if (!op) return;
  if (outcomes().size() == most_known_calls) outcomes().clear();
  outcomes()[key_] = {std::move(op), values->spec, std::move(output), applied.notes,
                      input_.geometry};
}

}  // namespace ndcl::detail
