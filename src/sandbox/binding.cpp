#include "sandbox/binding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "sandbox/array_binder.hpp"
#include "sandbox/kernel_code.hpp"

namespace ndcl::detail {
namespace {

using Kind = KernelParameter::Kind;

std::vector<std::string> names_for(const KernelParameter& parameter) {
  const std::string& name = parameter.declared.name;
  if (parameter.kind == Kind::value && !parameter.component) return {name, name + ".dtype"};
  if (parameter.kind != Kind::buffer && parameter.kind != Kind::image) return {name};
  std::vector names{name, name + ".shape", name + ".dtype", name + ".seed"};
  if (!parameter.declared.is_read_only) names.push_back(name + ".from");
  return names;
}

/// How to give a parameter that cannot do without a value; empty for one that can.
std::string example_for(const KernelParameter& parameter) {
  switch (parameter.kind) {
    case Kind::buffer:
    case Kind::image:
      return parameter.declared.is_read_only ? "PATH[:NAME] or random:SHAPE" : "";
    case Kind::local:
      return "ELEMENTS";
    case Kind::sampler:
      return "nearest,clamp_to_edge";
    case Kind::value:
      return parameter.lanes == 1 ? "NUMBER" : "NUMBER,NUMBER,...";
    default:
      return "";
  }
}

void check_names(const KernelCall& call, const Signature& signature, bool is_piped) {
  std::vector<std::string> known;
  std::vector<std::string> plain;
  std::vector<std::string> missing;
  for (const KernelParameter& parameter : signature.parameters) {
    std::ranges::copy(names_for(parameter), std::back_inserter(known));
    const std::string& name = plain.emplace_back(parameter.declared.name);
    if (call.arguments.contains(name) || example_for(parameter).empty()) continue;
    const bool is_input = parameter.kind == Kind::buffer || parameter.kind == Kind::image;
    if (is_input && std::exchange(is_piped, false)) continue;
    missing.push_back(name + "=" + example_for(parameter));
  }
  for (const auto& [name, value] : call.arguments) {
    if (std::ranges::count(known, name) > 0) continue;
    throw UsageError(fmt::format("there is no argument '{}'; {}", name,
                                 suggest(name, is_identifier(name) ? plain : known)));
  }
  if (!missing.empty()) throw UsageError(fmt::format("give {}", fmt::join(missing, ", and ")));
}

class Binder {
 public:
  Binder(const KernelCall& call, const KernelSource& source, const KernelInterface& interface,
         Inputs& inputs)
      : call_(call),
        source_(source),
        interface_(interface),
        inputs_(inputs),
        scope_(call, source, [this](const std::string& name) { return shape_of(name); }) {}

  BoundCall bind(const std::optional<ArraySpec>& piped) {
    const std::vector<KernelParameter>& parameters = interface_.signature.parameters;
    check_names(call_, interface_.signature, piped.has_value());
    bound_.values.resize(parameters.size());
    ArrayBinder(call_, source_, interface_, inputs_, scope_, bound_).bind_all(piped);
    bind_grid();
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      if (parameters[index].kind != Kind::buffer && parameters[index].kind != Kind::image)
        bound_.values[index] = value_for(parameters[index], interface_.unit_bytes[index]);
    }
    return std::move(bound_);
  }

 private:
  [[nodiscard]] std::optional<Shape> shape_of(const std::string& name) const {
    if (name == "local") return bound_.local;
    if (name == "global" && has_grid_) return bound_.global;
    const auto found = std::ranges::find(bound_.arrays, name, &BoundArray::name);
    return found == bound_.arrays.end() ? std::nullopt : std::optional(found->spec.shape);
  }

  /// An item for each value of the first output, on as many axes as the kernel or its work group
  /// has.
  [[nodiscard]] Shape default_global() const {
    if (bound_.arrays.empty()) throw UsageError("the kernel has no array; give the global size");
    const BoundArray* const chosen = &bound_.arrays[bound_.first_output().value_or(0)];
    const Shape& shape = chosen->spec.shape;
    if (chosen->is_image) return shape;
    const auto units = [&](std::size_t count) {
      return divide_up(count * size_of(chosen->spec.dtype), chosen->unit_bytes);
    };
    const BoundArray& first = bound_.arrays.front();
    if (shape.count() < first.spec.shape.count()) {
      throw UsageError(
          fmt::format("{0} is smaller than {1}, and the work items may go with either; give "
                      "global={0}.count or {1}.count",
                      chosen->name, first.name));
    }
    const std::size_t grouped = bound_.local ? bound_.local->significant_rank() : 1;
    const std::size_t axes =
        std::max(grouped, grid_axes(source_.text(), interface_.signature.name));
    if (axes > grouped && axes < shape.significant_rank()) {
      throw UsageError(
          fmt::format("the kernel's grid has {} axes, and {} is {}; give global=LENGTHS", axes,
                      chosen->name, to_string(shape)));
    }
    if (axes <= 1 || shape.count() == 0) return {units(shape.count())};
    if (axes == 2) return {units(shape[0]), shape.count() / shape[0]};
    return {units(shape[0]), shape[1], shape.count() / shape[0] / shape[1]};
  }

  void bind_grid() {
    bound_.local =
        call_.local.empty() ? interface_.required_group : scope_.shape("local", call_.local);
    if (interface_.required_group && bound_.local != interface_.required_group) {
      throw UsageError(fmt::format("the kernel requires the work group {}, not {}",
                                   to_string(*interface_.required_group),
                                   to_string(*bound_.local)));
    }
    const Shape wanted =
        call_.global.empty() ? default_global() : scope_.shape("global", call_.global);
    if (wanted.significant_rank() > 3 ||
        (bound_.local && (bound_.local->significant_rank() > 3 || bound_.local->count() == 0))) {
      throw UsageError("the global and local sizes have at most 3 lengths, and no local one is 0");
    }
    bound_.global = wanted;
    for (std::size_t axis = 0; bound_.local && axis < bound_.local->significant_rank(); ++axis)
      bound_.global = bound_.global.with(axis, round_up(wanted[axis], (*bound_.local)[axis]));
    if (bound_.global != wanted) {
      bound_.notes.push_back(fmt::format("the global size {} is rounded up to {}, for whole groups",
                                         to_string(wanted), to_string(bound_.global)));
    }
    has_grid_ = true;
  }

  BoundValue value_for(const KernelParameter& parameter, std::size_t unit_bytes) {
    const std::string& name = parameter.declared.name;
    if (!call_.arguments.contains(name)) {
      if (bound_.arrays.empty()) throw UsageError(fmt::format("give {}=LENGTH,LENGTH,...", name));
      return bound_.arrays.front().spec.shape;
    }
    const KernelValue& value = call_.arguments.at(name);
    if (parameter.kind == Kind::value && !parameter.component)
      return struct_bytes(name, unit_bytes);
    if (value.data) throw UsageError(fmt::format("{} cannot take an array", name));
    switch (parameter.kind) {
      case Kind::shape:
        return scope_.shape(name, value.text);
      case Kind::sampler:
        return parse_sampler(value.text);
      case Kind::local:
        if (const std::size_t count = scope_.shape(name, value.text).count(); count > 0)
          return cl::Local(std::min(count, std::size_t{1} << 32) * unit_bytes);
        throw UsageError(fmt::format("{} needs at least one element", name));
      default:
        return bind_numbers(parameter,
                            scope_.numbers(name, value.text, parameter.component.value()));
    }
  }

  std::vector<std::byte> struct_bytes(const std::string& name, std::size_t size) {
    const ArrayRequest request(call_, name, scope_);
    const SharedData data = inputs_.fetch(call_.arguments.at(name), request, {},
                                          request.dtype.value_or(DType::uint8), scope_);
    const auto bytes = data->array().read<std::byte>();
    if (bytes.size() != size) {
      throw UsageError(fmt::format(
          "{0} is a struct of {1} bytes, and is given {2}; give an array of that size, or numbers "
          "and {0}.dtype=",
          name, size, bytes.size()));
    }
    return {bytes.begin(), bytes.end()};
  }

  const KernelCall& call_;
  const KernelSource& source_;
  const KernelInterface& interface_;
  Inputs& inputs_;
  Scope scope_;
  BoundCall bound_;
  bool has_grid_ = false;
};

}  // namespace

std::optional<std::size_t> BoundCall::first_output() const {
  for (const BoundValue& value : values) {
    const auto* const array = std::get_if<ArrayIndex>(&value);
    if (array != nullptr && arrays[array->index].is_output) return array->index;
  }
  return std::nullopt;
}

BoundCall bind_call(const KernelCall& call, const KernelSource& source,
                    const KernelInterface& interface, Inputs& inputs,
                    const std::optional<ArraySpec>& piped) {
  try {
    return Binder(call, source, interface, inputs).bind(piped);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}:\n  {}", to_string(interface.signature), error.what()));
  }
}

}  // namespace ndcl::detail
