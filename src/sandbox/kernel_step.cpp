#include "ndcl/sandbox/kernel_step.hpp"

#include <fmt/format.h>

#include <exception>
#include <mutex>

#include "core/text.hpp"
#include "data/views.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/layout/moves.hpp"
#include "ndcl/ops/pointwise/cast.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ndcl/process/plan_builder.hpp"
#include "process/builtin.hpp"
#include "process/conversion.hpp"
#include "process/resolver.hpp"
#include "runtime/runtime.hpp"
#include "sandbox/binding/launcher.hpp"
#include "sandbox/running/coverage.hpp"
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
detail::UserKernel kernel_of(const KernelCall& call) {
  if (!call.then.empty() || !call.repeat.empty() || !call.swap.empty())
    throw UsageError("a step is one launch; a sequence runs in a Sandbox, or as several steps");
  std::exception_ptr first_failure;
  for (const Device& device : allowed_devices()) {
    try {
      const CLapp app(device);
      return {app, detail::sequence_of(call).front(),
              [&](const std::string& source, const std::string& options) {
                return detail::Runtime::of(app)->programs.get(source, options);
              }};
    } catch (const DeviceError&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure);
}

Kernel compile_for(const CLapp& app, const detail::UserKernel& kernel) {
  try {
    return kernel.instance(app, *detail::Runtime::of(app)->programs.get(kernel.program->source,
                                                                        kernel.call.build_options));
  } catch (const BuildError& error) {
    if (app.device().has_double || !kernel.source.mentions("double")) throw;
    throw PrecisionError(
        fmt::format("{} has no double precision: {}", app.device().name, error.what()));
  }
}

/// Between float32 and the bits of half precision, in either direction.
class HalfBits final : public Process {
 public:
  [[nodiscard]] std::string text() const override { return "half"; }
  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override {
    return {input.shape, input.dtype == DType::float32 ? DType::uint16 : DType::float32};
  }

  void build(PlanBuilder& builder) const override {
    const ArraySpec result = output(builder.spec());
    Kernel kernel = builder.app()
                        .compile("#include <ndcl/sandbox/half.cl>")
                        .kernel(result.dtype == DType::uint16 ? "to_half" : "from_half");
    builder.add_pass(text(), result,
                     [kernel = std::move(kernel)](const Stream& stream, const NDArray& from,
                                                  NDArray& to) mutable {
                       kernel.launch(stream, from.count(), from, overwrite(to));
                     });
  }
};

/// As `ArrayLayout::encoded` and `decoded`, on the device.
Pipeline relaid(const detail::ArrayLayout& layout, bool is_back) {
  Pipeline steps;
  const AxisOrder order = is_back ? layout.back() : layout.order;
  if (!order.empty()) steps.append(Permute{{.order = Axes(order.begin(), order.end())}});
  if (layout.values == ImageValues::half) steps.append(HalfBits());
  return steps;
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
      : launcher_(app, std::move(kernel)),
        bound_(std::move(bound)),
        given_(std::move(given)),
        is_in_doubt_(is_in_doubt) {
    launcher_.check(bound_.launches.front());
    // An array is on one device at a time, so each plan has its own.
    for (std::size_t i = 0; i < bound_.arrays.size(); ++i) {
      const BoundArray& array = bound_.arrays[i];
      NDArray& held = held_.emplace_back();
      if (array.is_piped || (i == bound_.first_output && !array.initial)) continue;
      if (given_.contains(array.name) && (!array.is_output || i == bound_.first_output)) {
        held = start_of(array);
        continue;
      }
      held = array.initial ? start_of(array).clone() : NDArray(array.stored());
      held.upload(app);
      scratch_bytes_ += held.bytes();
    }
  }

  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_bytes_; }

  void operator()(const Stream& stream, const NDArray& input, NDArray& output) {
    launch(stream, input, output, true);
    if (!is_in_doubt_) return;
    detail::check_all_slices_written(bound_.arrays[bound_.first_output.value_or(0)].name, output,
                                     [&](NDArray& other) { launch(stream, input, other, false); });
    is_in_doubt_ = false;
  }

 private:
  [[nodiscard]] NDArray start_of(const BoundArray& array) const {
    if (!given_.contains(array.name)) return array.layout.encoded(array.initial->array());
    NDArray start = detail::Views::of(*given_.at(array.name));
    start.reshape(array.stored().shape);
    return start;
  }

  void launch(const Stream& stream, const NDArray& input, NDArray& output, bool clears) {
    std::vector<Argument> arrays;
    for (std::size_t i = 0; i < held_.size(); ++i) {
      const BoundArray& array = bound_.arrays[i];
      if (i == bound_.first_output) {
        if (array.has_values()) output.copy_from(array.is_piped ? input : held_[i]);
        if (!array.has_values() && clears) clear(stream, output);
        arrays.push_back(argument_for(array, output));
      } else if (array.is_piped) {
        arrays.push_back(argument_for(array, input));
      } else {
        if (array.is_output && array.initial) held_[i].copy_from(start_of(array));
        arrays.push_back(argument_for(array, held_[i]));
      }
    }
    launcher_.launch(stream, bound_.launches.front(), arrays);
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
  explicit Known(const KernelCall& call) : kernel(kernel_of(call)) {}

  BoundCall bind(const KernelCall& call, const ArraySpec& input) {
    const std::scoped_lock lock(mutex);
    inputs.start_call();
    kernel.call.arguments = call.arguments;
    BoundCall bound = bind_call({&kernel, 1}, inputs, {.piped = input});
    const auto refuse = [&](std::string_view cause) {
      throw UsageError(fmt::format("{}:\n  {}", to_string(kernel.signature), cause));
    };
    if (!bound.first_output) refuse("a step needs an output");
    if (bound.arrays.front().is_output && bound.first_output != 0)
      refuse("a step that works in place does so on its first output");
    const BoundArray& result = bound.arrays[bound.first_output.value()];
    for (const BoundArray& array : bound.arrays) {
      if (array.is_result && !array.has_values() && result.has_values()) {
        refuse(fmt::format(
            "neither {0} nor {1} is const, so either may be the result. Declare each input const; "
            "or to change {0} in place, give {1}.from=zeros",
            result.name, array.name));
      }
      if (!array.location.empty()) refuse("a step saves no file; leave out " + array.name);
    }
    return bound;
  }

  /// Only its arguments change, under the mutex.
  detail::UserKernel kernel;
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
  return bound.arrays[bound.first_output.value()].spec;
}

Geometry KernelStep::geometry(const ArraySpec& input, Geometry geometry) const {
  return output(input).shape == input.shape ? geometry : Geometry{};
}

void KernelStep::build(PlanBuilder& builder) const {
  const CLapp& app = builder.app();
  BoundCall bound = known_->bind(call(), builder.spec());
  GivenArrays given;
  for (const auto& [key, operand] : named_) {
    const std::string name = key.substr(0, key.find('.'));
    const auto array = std::ranges::find(bound.arrays, name, &BoundArray::name);
    if (array == bound.arrays.end()) throw UsageError(fmt::format("kernel: {} is no array", name));
    given[name] = builder.branch(use_as(operand, array->spec.dtype) | relaid(array->layout, false));
  }
  if (const DType declared = bound.arrays.front().spec.dtype; declared != builder.spec().dtype)
    builder.add(Cast{{.to = declared}});
  builder.add(relaid(bound.arrays.front().layout, false));
  const BoundArray result = bound.arrays[bound.first_output.value()];
  const bool is_in_doubt = detail::may_miss_slices(bound, known_->kernel);
  Pass pass(app, compile_for(app, known_->kernel), std::move(bound), std::move(given), is_in_doubt);
  const std::size_t scratch_bytes = pass.scratch_bytes();
  builder.add_pass(text(), result.stored(), std::move(pass), scratch_bytes);
  builder.add(relaid(result.layout, true));
}

}  // namespace ndcl
