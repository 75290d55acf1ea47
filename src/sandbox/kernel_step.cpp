#include "ndcl/sandbox/kernel_step.hpp"

#include <fmt/format.h>

#include <exception>
#include <mutex>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/cast.hpp"
#include "ndcl/process/plan_builder.hpp"
#include "sandbox/coverage.hpp"
#include "sandbox/launcher.hpp"

namespace ndcl {
namespace {

using detail::BoundArray;
using detail::BoundCall;

/// Those that NDCL_DEVICE names, or else all.
std::vector<Device> allowed_devices() {
  const std::string list = environment("NDCL_DEVICE");
  if (list.empty() || to_lower(list) == "all") return devices();
  std::vector<Device> named;
  for (const std::string_view selector : split(list, ',')) named.push_back(select_device(selector));
  return named;
}

/// A step must know its output before it is given a device, so the first that can build it tells.
detail::KernelInterface interface_of(const KernelCall& call, const detail::KernelSource& source) {
  std::exception_ptr first_failure;
  for (const Device& device : allowed_devices()) {
    try {
      const CLapp app(device);
      return {app, app.compile(source.text(), call.defines), call.name};
    } catch (const DeviceError&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure);
}

/// What a kernel leaves unwritten would otherwise hold another array's values.
void clear(const Stream& stream, NDArray& array) {
  static_cast<void>(array.buffer(stream, Access::overwrite));
  dispatch(array.dtype(), [&](auto zero) { array.fill(zero); });
}

class Pass {
 public:
  Pass(const CLapp& app, Kernel kernel, BoundCall bound, bool is_in_doubt)
      : launcher_(app, std::move(kernel), bound),
        bound_(std::move(bound)),
        is_in_doubt_(is_in_doubt) {
    // An array is on one device at a time, so each plan has its own.
    for (std::size_t i = 0; i < bound_.arrays.size(); ++i) {
      const BoundArray& array = bound_.arrays[i];
      NDArray& held = held_.emplace_back();
      if (array.is_piped || (i == bound_.first_output() && !array.initial)) continue;
      held = array.initial ? array.initial->array().clone() : NDArray(array.spec);
      held.upload(app);
      scratch_bytes_ += held.bytes();
    }
  }

  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_bytes_; }

  void operator()(const Stream& stream, const NDArray& input, NDArray& output) {
    launch(stream, input, output, true);
    if (!is_in_doubt_) return;
    detail::check_all_slices_written(bound_.arrays[bound_.first_output().value_or(0)].name, output,
                                     [&](NDArray& other) { launch(stream, input, other, false); });
    is_in_doubt_ = false;
  }

 private:
  void launch(const Stream& stream, const NDArray& input, NDArray& output, bool clears) {
    std::vector<Argument> arrays;
    for (std::size_t i = 0; i < held_.size(); ++i) {
      const BoundArray& array = bound_.arrays[i];
      if (i == bound_.first_output()) {
        const bool has_values = array.is_piped || array.initial;
        if (has_values) output.copy_from(array.is_piped ? input : held_[i]);
        if (!has_values && clears) clear(stream, output);
        arrays.push_back(output);
      } else if (array.is_piped) {
        arrays.push_back(input);
      } else {
        if (array.is_output && array.initial) held_[i].copy_from(array.initial->array());
        arrays.push_back(held_[i]);
      }
    }
    launcher_.launch(stream, arrays);
  }

  detail::Launcher launcher_;
  BoundCall bound_;
  bool is_in_doubt_;
  std::vector<NDArray> held_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace

struct KernelStep::Known {
  explicit Known(const KernelCall& call) : source(call), interface(interface_of(call, source)) {}

  BoundCall bind(const KernelCall& call, const ArraySpec& input) {
    const std::scoped_lock lock(mutex);
    inputs.start_call();
    BoundCall bound = bind_call(call, source, interface, inputs, input);
    const auto refuse = [&](std::string_view cause) {
      throw UsageError(fmt::format("{}:\n  {}", to_string(interface.signature), cause));
    };
    if (!bound.first_output()) refuse("a step needs an output");
    if (bound.arrays.front().is_output && bound.first_output() != 0)
      refuse("a step that works in place does so on its first output");
    for (const BoundArray& array : bound.arrays) {
      if (!array.location.empty()) refuse("a step saves no file; leave out " + array.name);
    }
    return bound;
  }

  const detail::KernelSource source;
  const detail::KernelInterface interface;
  std::mutex mutex;
  detail::Inputs inputs;
};

KernelStep::KernelStep(KernelCall call)
    : Step(std::move(call)), known_(std::make_shared<Known>(options())) {}

ArraySpec KernelStep::output(const ArraySpec& input) const {
  const BoundCall bound = known_->bind(options(), input);
  return bound.arrays[bound.first_output().value()].spec;
}

Geometry KernelStep::geometry(const ArraySpec& input, Geometry geometry) const {
  return output(input).shape == input.shape ? geometry : Geometry{};
}

void KernelStep::build(PlanBuilder& builder) const {
  const CLapp& app = builder.app();
  const ArraySpec result = output(builder.spec());
  BoundCall bound = known_->bind(options(), builder.spec());
  if (const DType declared = bound.arrays.front().spec.dtype; declared != builder.spec().dtype)
    builder.add(Cast{{.to = declared}});
  const Program program = app.compile(known_->source.text(), options().defines);
  const bool is_in_doubt = detail::may_miss_slices(bound, known_->source);
  Pass pass(app, program.kernel(known_->interface.signature.name), std::move(bound), is_in_doubt);
  const std::size_t scratch_bytes = pass.scratch_bytes();
  builder.add_pass(text(), result, std::move(pass), scratch_bytes);
}

}  // namespace ndcl
