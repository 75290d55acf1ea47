#include "sandbox/binding/binding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <list>

#include "core/arithmetic.hpp"
#include "core/text.hpp"
#include "data/image_format.hpp"
#include "ndcl/core/error.hpp"
#include "sandbox/binding/array_binder.hpp"

namespace ndcl::detail {
namespace {

using Kind = KernelParameter::Kind;

constexpr std::size_t max_launches = 100'000;

std::vector<std::string> names_for(const UserParameter& parameter) {
  const std::string& name = parameter.name();
  std::vector names{name};
  for (const StructField& field : parameter.fields) names.push_back(name + "." + field.path);
  if (parameter.kind == Kind::value && !parameter.number) names.push_back(name + ".dtype");
  if (parameter.is_array())
    names.insert(names.end(), {name + ".shape", name + ".dtype", name + ".seed"});
  if (parameter.is_array() && !parameter.declared.is_read_only) names.push_back(name + ".from");
  return names;
}

/// How to give a parameter that cannot do without a value; empty for one that can.
std::string example_for(const UserParameter& parameter) {
  const std::string& name = parameter.name();
  if (parameter.is_array())
    return parameter.is_input() ? name + "=PATH[:NAME] or random:SHAPE" : "";
  if (parameter.kind == Kind::local) return name + "=ELEMENTS";
  if (parameter.kind == Kind::sampler) return name + "=nearest,clamp_to_edge";
  if (parameter.kind == Kind::shape) return "";
  std::vector<std::string> fields;
  fields.reserve(parameter.fields.size());
  for (const StructField& field : parameter.fields)
    fields.push_back(name + "." + field.path + "=NUMBER");
  if (!fields.empty()) return fmt::format("{}", fmt::join(fields, " "));
  return name +
         (parameter.number && parameter.number->lanes == 1 ? "=NUMBER" : "=NUMBER,NUMBER,...");
}

void check_names(const UserKernel& kernel, bool is_piped) {
  const auto& arguments = kernel.call.arguments;
  std::vector<std::string> known;
  std::vector<std::string> plain;
  std::vector<std::string> missing;
  for (const UserParameter& parameter : kernel.parameters) {
    std::ranges::copy(names_for(parameter), std::back_inserter(known));
    const std::string& name = plain.emplace_back(parameter.name());
    if (arguments.contains(name) || arguments.contains(name + ".from") ||
        parameter.is_given_by_field || example_for(parameter).empty() ||
        (parameter.is_array() && std::exchange(is_piped, false)))
      continue;
    missing.push_back(example_for(parameter));
  }
  for (const auto& [name, value] : arguments) {
    if (std::ranges::count(known, name) > 0) continue;
    throw UsageError(fmt::format("there is no argument '{}'; {}", name,
                                 suggest(name, is_identifier(name) ? plain : known)));
  }
  if (!missing.empty()) throw UsageError(fmt::format("give {}", fmt::join(missing, ", and ")));
}

/// Adds one kernel's arrays and launches.
class Binder {
 public:
  Binder(const UserKernel& kernel, Inputs& inputs, BoundCall& bound, Binder* earlier)
      : kernel_(kernel),
        call_(kernel.call),
        inputs_(inputs),
        bound_(bound),
        number_(bound.names.size()),
        scope_(
            call_, kernel.source, [this](const std::string& name) { return shape_of(name); },
            earlier != nullptr ? &earlier->scope_ : nullptr) {}

  void bind(const BindingOptions& options) {
    check_names(kernel_, options.piped.has_value());
    bound_.names.emplace_back();
    first_ = ArrayBinder(kernel_, inputs_, scope_, options, bound_).bind_all();
    const std::size_t passes =
        call_.repeat.empty() ? 1 : scope_.shape("repeat", call_.repeat).count();
    if (passes == 0 || bound_.launches.size() + passes > max_launches)
      throw UsageError(
          fmt::format("repeat={}: a sequence has 1 to {} launches", call_.repeat, max_launches));
    for (std::size_t pass = 0; pass < passes; ++pass) {
      if (!call_.repeat.empty()) scope_.begin_pass(pass);
      if (!call_.swap.empty()) swap_arrays(pass > 0);
      add_launch(pass == 0);
    }
    if (const UserParameter* const output = first_output())
      bound_.first_output = names().at(output->name());
  }

 private:
  [[nodiscard]] std::map<std::string, std::size_t>& names() const { return bound_.names[number_]; }

  [[nodiscard]] const UserParameter* first_output() const {
    for (const UserParameter& parameter : kernel_.parameters) {
      const auto own = names().find(parameter.name());
      if (own != names().end() && !parameter.is_input() && !bound_.arrays[own->second].is_scratch)
        return &parameter;
    }
    return nullptr;
  }

  [[nodiscard]] std::optional<Shape> shape_of(const std::string& name) const {
    if (name == "local") return local_;
    if (name == "global") return global_;
    const auto own = std::ranges::find(kernel_.parameters, name, &UserParameter::name);
    if (own != kernel_.parameters.end() && !own->is_array()) return std::nullopt;
    const auto found = bound_.find(name, number_ + 1);
    return found ? std::optional(bound_.arrays[*found].spec.shape) : std::nullopt;
  }

  /// A name, and where it is saved, go with the parameter.
  void swap_arrays(bool is_due) {
    const std::vector<std::string_view> words = split(call_.swap, ',');
    const auto a = names().find(std::string(words.front()));
    const auto b = names().find(std::string(words.back()));
    if (words.size() != 2 || a == names().end() || b == names().end() ||
        bound_.arrays[a->second].stored() != bound_.arrays[b->second].stored())
      throw UsageError(
          fmt::format("swap={}: name two of its arrays, of one shape and type", call_.swap));
    if (!is_due) return;
    BoundArray& first = bound_.arrays[a->second];
    BoundArray& second = bound_.arrays[b->second];
    first.is_output = second.is_output = true;
    std::swap(first.name, second.name);
    std::swap(first.location, second.location);
    std::swap(first.is_result, second.is_result);
    std::swap(a->second, b->second);
  }

  /// An item for each value of the first output, on as many axes as the kernel or its work group
  /// has.
  [[nodiscard]] Shape default_global() const {
    if (!first_) throw UsageError("the kernel has no array; give the global size");
    const UserParameter* const output = first_output();
    const BoundArray& first = bound_.arrays[*first_];
    const BoundArray& chosen =
        output != nullptr ? bound_.arrays[names().at(output->name())] : first;
    auto [shape, dtype] = chosen.stored();
    if (chosen.image) return pixels_of({shape, dtype}, *chosen.image).shape;
    if (shape.count() < first.spec.shape.count()) {
      throw UsageError(
          fmt::format("{0} is smaller than {1}, and the work items may go with either; give "
                      "global={0}.count or {1}.count",
                      chosen.name, first.name));
    }
    const bool is_recast = output != nullptr && output->usage.is_recast && output->unit_bytes == 1;
    std::size_t element = size_of(dtype);
    const std::size_t unit = is_recast           ? element
                             : output != nullptr ? output->unit_bytes
                                                 : chosen.unit_bytes;
    const std::size_t grouped = local_ ? local_->significant_rank() : 1;
    const std::size_t axes = std::max(grouped, kernel_.axes);
    if (shape.significant_rank() > axes && shape[0] * element == unit) {
      // The first axis lies within a vector.
      shape = Shape(std::span(shape.begin() + 1, shape.end()));
      element = unit;
    }
    if (axes > grouped && axes < shape.significant_rank()) {
      throw UsageError(
          fmt::format("the kernel's grid has {} axes, and {} is {}; give global=LENGTHS", axes,
                      chosen.name, to_string(chosen.spec.shape)));
    }
    const auto units = [&](std::size_t count) { return divide_up(count * element, unit); };
    if (axes <= 1 || shape.count() == 0) return {units(shape.count())};
    if (axes == 2) return {units(shape[0]), shape.count() / shape[0]};
    return {units(shape[0]), shape[1], shape.count() / shape[0] / shape[1]};
  }

  /// Returns the global size before it is rounded.
  Shape bind_grid() {
    const std::optional<Shape>& required = kernel_.required_group;
    global_ = local_ = std::nullopt;
    local_ = call_.local.empty() ? required : scope_.shape("local", call_.local);
    if (required && local_ && local_ != required) {
      throw UsageError(fmt::format("the kernel requires the work group {}, not {}",
                                   to_string(*required), to_string(*local_)));
    }
    const Shape wanted =
        call_.global.empty() ? default_global() : scope_.shape("global", call_.global);
    if (wanted.significant_rank() > 3 ||
        (local_ && (local_->significant_rank() > 3 || local_->count() == 0)))
      throw UsageError("the global and local sizes have at most 3 lengths, and no local one is 0");
    Shape whole = wanted;
    for (std::size_t axis = 0; local_ && axis < local_->significant_rank(); ++axis)
      whole = whole.with(axis, round_up(wanted[axis], (*local_)[axis]));
    global_ = whole;
    return wanted;
  }

  void add_launch(bool is_first) {
    const Shape wanted = bind_grid();
    BoundLaunch launch{number_, {}, global_.value(), local_};
    if (launch.global != wanted && is_first) {
      bound_.notes.push_back(fmt::format("the global size {} is rounded up to {}, for whole groups",
                                         to_string(wanted), to_string(launch.global)));
    }
    for (const UserParameter& parameter : kernel_.parameters)
      launch.values.push_back(value_for(parameter));
    bound_.launches.push_back(std::move(launch));
  }

  BoundValue value_for(const UserParameter& parameter) {
    const std::string& name = parameter.name();
    if (parameter.is_array())
      return names().contains(name) ? BoundValue(ArrayIndex{names().at(name)}) : nullptr;
    if (parameter.kind == Kind::value && !parameter.number)
      return struct_bytes(call_, parameter, inputs_, scope_);
    if (!call_.arguments.contains(name)) {
      if (!first_) throw UsageError(fmt::format("give {}=LENGTH,LENGTH,...", name));
      return bound_.arrays[*first_].stored().shape;
    }
    const KernelValue& value = call_.arguments.at(name);
    if (value.data) throw UsageError(fmt::format("{} cannot take an array", name));
    switch (parameter.kind) {
      case Kind::shape:
        if (names().contains(value.text))
          return bound_.arrays[names().at(value.text)].stored().shape;
        return scope_.shape(name, value.text);
      case Kind::sampler:
        return parse_sampler(value.text);
      case Kind::local:
        if (const std::size_t count = scope_.shape(name, value.text).count(); count > 0)
          return cl::Local(std::min(count, std::size_t{1} << 32) * parameter.unit_bytes);
        throw UsageError(fmt::format("{} needs at least one element", name));
      default:
        const NumberType& type = parameter.number.value();
        return bytes_of(name, type, scope_.numbers(name, value.text, type.component));
    }
  }

  const UserKernel& kernel_;
  const KernelCall& call_;
  Inputs& inputs_;
  BoundCall& bound_;
  std::size_t number_;
  Scope scope_;
  std::optional<std::size_t> first_;
  std::optional<Shape> global_;
  std::optional<Shape> local_;
};

}  // namespace

std::optional<std::size_t> BoundCall::find(const std::string& name, std::size_t kernels) const {
  while (kernels-- > 0) {
    if (names[kernels].contains(name)) return names[kernels].at(name);
  }
  return std::nullopt;
}

BoundCall bind_call(std::span<const UserKernel> kernels, Inputs& inputs,
                    const BindingOptions& options) {
  BoundCall bound;
  std::list<Binder> binders;
  for (const UserKernel& kernel : kernels) {
    try {
      binders.emplace_back(kernel, inputs, bound, binders.empty() ? nullptr : &binders.back())
          .bind(options);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}:\n  {}", to_string(kernel.signature), error.what()));
    }
  }
  // Several kernels may call their results alike. The last keeps the name.
  for (std::size_t kernel = 0; kernel < bound.names.size(); ++kernel) {
    for (const auto& [name, index] : bound.names[kernel]) {
      std::string& own = bound.arrays[index].name;
      if (own == name && bound.find(name, kernels.size()) != index)
        own = fmt::format("{}.{}", kernel + 1, name);
    }
  }
  return bound;
}

}  // namespace ndcl::detail
