#include "ndcl/sandbox/kernel_step.hpp"

#include <fmt/format.h>

#include <exception>
#include <mutex>

#include "core/text.hpp"
#include "data/views.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/pointwise/cast.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ndcl/process/plan_builder.hpp"
#include "process/builtin.hpp"
#include "process/conversion.hpp"
#include "process/resolver.hpp"
#include "sandbox/coverage.hpp"
#include "sandbox/launcher.hpp"
#include "system/machine.hpp"

namespace ndcl {
namespace {

using detail::BoundArray;
using detail::BoundCall;

const Builtin<KernelStep> kernel_step(Subject::sandbox);

/// Those that NDCL_DEVICE names, or else all.
std::vector<Device> allowed_devices() {
  return system::environment("NDCL_DEVICE").empty() ? devices() : select_devices();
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

Program compile_for(const CLapp& app, const KernelCall& call, const detail::KernelSource& source) {
  try {
    return app.compile(source.text(), call.defines);
  } catch (const BuildError& error) {
    if (app.device().has_double || !source.mentions("double")) throw;
    throw PrecisionError(
        fmt::format("{} has no double precision: {}", app.device().name, error.what()));
  }
}

/// What a kernel leaves unwritten would otherwise hold another array's values.
void clear(const Stream& stream, NDArray& array) {
  static_cast<void>(array.buffer(stream, Access::overwrite));
  dispatch(array.dtype(), [&](auto zero) { array.fill(zero); });
}

/// The values of arrays that each run gives, by their parameters' names.
using GivenArrays = std::map<std::string, std::shared_ptr<const NDArray>>;

class Pass {
 public:
  Pass(const CLapp& app, Kernel kernel, BoundCall bound, GivenArrays given, bool is_in_doubt)
      : launcher_(app, std::move(kernel), bound),
        bound_(std::move(bound)),
        given_(std::move(given)),
        is_in_doubt_(is_in_doubt) {
    // An array is on one device at a time, so each plan has its own.
    for (std::size_t i = 0; i < bound_.arrays.size(); ++i) {
      const BoundArray& array = bound_.arrays[i];
      NDArray& held = held_.emplace_back();
      if (array.is_piped || (i == bound_.first_output() && !array.initial)) continue;
      if (given_.contains(array.name) && (!array.is_output || i == bound_.first_output())) {
        held = start_of(array);
        continue;
      }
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
  [[nodiscard]] NDArray start_of(const BoundArray& array) const {
    NDArray start = detail::Views::of(given_.contains(array.name) ? *given_.at(array.name)
                                                                  : array.initial->array());
    start.reshape(array.spec.shape);
    return start;
  }

  void launch(const Stream& stream, const NDArray& input, NDArray& output, bool clears) {
    std::vector<Argument> arrays;
    for (std::size_t i = 0; i < held_.size(); ++i) {
      const BoundArray& array = bound_.arrays[i];
      if (i == bound_.first_output()) {
        if (array.has_values()) output.copy_from(array.is_piped ? input : held_[i]);
        if (!array.has_values() && clears) clear(stream, output);
        arrays.push_back(output);
      } else if (array.is_piped) {
        arrays.push_back(input);
      } else {
        if (array.is_output && array.initial) held_[i].copy_from(start_of(array));
        arrays.push_back(held_[i]);
      }
    }
    launcher_.launch(stream, arrays);
  }

  detail::Launcher launcher_;
  BoundCall bound_;
  GivenArrays given_;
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
    const BoundArray& result = bound.arrays[bound.first_output().value()];
    for (const BoundArray& array : bound.arrays) {
      if (array.is_output && !array.has_values() && result.has_values()) {
        refuse(fmt::format(
            "neither {0} nor {1} is const, so either may be the result. Declare each input const; "
            "or to change {0} in place, give {1}.from=zeros",
            result.name, array.name));
      }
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
    : Step(std::move(call)), known_(std::make_shared<Known>(options())) {
  for (const auto& [name, value] : options().arguments) {
    if (value.text.starts_with('@') && is_identifier(value.text.substr(1)))
      named_[name] = Operand::named(value.text.substr(1));
  }
}

std::shared_ptr<const Process> KernelStep::resolved(detail::Resolver& resolver) const {
  if (named_.empty()) return nullptr;
  const auto copy = std::make_shared<KernelStep>(*this);
  resolver.pairing = detail::Pairing::own_grid;
  for (auto& named : copy->named_)
    blaming("kernel " + named.first, [&] { return resolver.bind(named.second); });
  return copy;
}

KernelCall KernelStep::call() const {
  KernelCall own = options();
  for (const auto& [name, operand] : named_) own.arguments[name] = NDArray(operand.array()->spec());
  return own;
}

ArraySpec KernelStep::output(const ArraySpec& input) const {
  const BoundCall bound = known_->bind(call(), input);
  return bound.arrays[bound.first_output().value()].spec;
}

Geometry KernelStep::geometry(const ArraySpec& input, Geometry geometry) const {
  return output(input).shape == input.shape ? geometry : Geometry{};
}

void KernelStep::build(PlanBuilder& builder) const {
  const CLapp& app = builder.app();
  const ArraySpec result = output(builder.spec());
  BoundCall bound = known_->bind(call(), builder.spec());
  GivenArrays given;
  for (const auto& [key, operand] : named_) {
    const std::string name = key.substr(0, key.find('.'));
    const auto array = std::ranges::find(bound.arrays, name, &BoundArray::name);
    if (array == bound.arrays.end()) throw UsageError(fmt::format("kernel: {} is no array", name));
    given[name] = builder.branch(use_as(operand, array->spec.dtype));
  }
  if (const DType declared = bound.arrays.front().spec.dtype; declared != builder.spec().dtype)
    builder.add(Cast{{.to = declared}});
  const Program program = compile_for(app, options(), known_->source);
  const bool is_in_doubt = detail::may_miss_slices(bound, known_->source);
  Pass pass(app, program.kernel(known_->interface.signature.name), std::move(bound),
            std::move(given), is_in_doubt);
  const std::size_t scratch_bytes = pass.scratch_bytes();
  builder.add_pass(text(), result, std::move(pass), scratch_bytes);
}

}  // namespace ndcl
