// Steps, reconstructions and files.

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "devices.hpp"
#include "host.hpp"
#include "ndcl/ndcl.hpp"
#include "ndcl/ops/measure/parts.hpp"
#include "values.hpp"
#include "variable.hpp"

namespace ndcl::python {
namespace {

using Names = std::vector<std::string>;
using Geometries = std::map<std::string, Geometry>;

const Registry& registry() {
  static const Registry steps = Registry::builtin();
  return steps;
}

nb::dict parameters_of(std::string_view step) {
  nb::dict parameters;
  for (const StepInfo::Parameter& one : registry().find(step).parameters) {
    const std::string_view kind = one.is_read_to_plan ? "values" : name_of(one.kind);
    parameters[one.name.c_str()] = nb::make_tuple(kind, object_of(one.initial), one.is_per_element);
  }
  return parameters;
}

/// A user's kernel is compiled as its step is made.
Pipeline make_steps(bool may_compile, const auto& make) {
  if (may_compile) note_driver_use();
  const nb::gil_scoped_release unlocked;
  return make();
}

Pipeline make_step(const std::string& name, const nb::dict& keywords) {
  std::map<std::string, ParameterValue> values;
  for (const auto& [key, value] : keywords) {
    const auto parameter = nb::cast<std::string>(key);
    try {
      values[parameter] = value_of(value);
    } catch (const UsageError& error) {
      throw UsageError(std::string(name).append(" ").append(parameter).append(": ") + error.what());
    }
  }
  return make_steps(name == KernelCall::step, [&] { return registry().make(name, values); });
}

Pipeline parse_steps(const std::string& text) {
  return make_steps(text.find(KernelCall::step) != std::string::npos,
                    [&] { return registry().parse(text); });
}

/// What calls the function with the GIL, from work that runs without.
auto checker(const nb::callable& check) {
  return [&check](const auto& /*progress*/) {
    const nb::gil_scoped_acquire locked;
    check();
    return true;
  };
}

/// On NumPy's arrays, at once, and without a copy where the device allows.
std::pair<Names, Geometries> run(const Pipeline& steps, const std::string& device, nb::handle array,
                                 const Geometry& geometry, const nb::dict& named,
                                 const Names& outputs, bool is_row_major, bool follows_numpy,
                                 const nb::callable& allocate, const nb::callable& check) {
  check_not_forked();
  RunOptions options{.outputs = outputs,
                     .has_row_major_results = is_row_major,
                     .progress = checker(check),
                     .follows_numpy = follows_numpy};
  std::map<std::string, Data> given;
  given.emplace("in", data_of(array, geometry, is_row_major));
  for (const auto& [key, value] : named) {
    const auto name = nb::cast<std::string>(key);
    const Data& data = given.emplace(name, data_of(value, {}, is_row_major)).first->second;
    options.inputs.emplace_back(name, data.values);
  }
  for (const auto& [name, data] : given) {
    if (data.is_row_major) options.row_major_inputs.insert(name);
  }
  options.allocate = [&](const std::string& name, const ArraySpec& spec) {
    const nb::gil_scoped_acquire locked;
    return borrow_for_writing(allocate(name, tuple_of(spec.shape), name_of(spec.dtype)));
  };

  const nb::gil_scoped_release unlocked;
  // The arrays that are borrowed wait for the device as they go.
  const std::map<std::string, Data> inputs = std::move(given);
  Results results = on_device(device, [&](const CLapp& app) {
    return steps.run_with(app, inputs.at("in").values, options);
  });
  results.named[""] = std::move(results.output);
  Geometries tables;
  for (const auto& [name, result] : results.named) {
    static_cast<void>(result.array().read<std::byte>());
    if (!result.geometry().columns.empty()) tables[name] = result.geometry();
  }
  return {std::move(results.notes), std::move(tables)};
}

/// On an `ndcl.Array`, when the results are needed.
nb::tuple record(const Pipeline& steps, Variable& input, const nb::dict& named,
                 const Names& outputs, bool follows_numpy) {
  const Array array = input.on_device();
  ApplyOptions options{.outputs = outputs, .follows_numpy = follows_numpy};
  for (const auto& [name, value] : named)
    options.inputs[nb::cast<std::string>(name)] = nb::cast<Variable&>(value).on_device(&array);
  Applied applied = [&] {
    const nb::gil_scoped_release unlocked;
    return apply_steps(array, steps, options);
  }();
  nb::list results;
  results.append(wrapped(std::move(applied.output)));
  variable_in(results[0])->name = input.name;
  for (const std::string& name : outputs) {
    const nb::object result = wrapped(applied.named.at(name));
    variable_in(result)->name = name;
    results.append(result);
  }
  return nb::make_tuple(results, applied.notes);
}

ArrayInfo info_from(nb::handle info) {
  return {{Shape(nb::cast<std::vector<std::size_t>>(info[0])), dtype_from(info[1])},
          nb::cast<Geometry>(info[2])};
}

nb::tuple described(const ArrayInfo& info) {
  return nb::make_tuple(tuple_of(info.spec.shape), name_of(info.spec.dtype), info.geometry);
}

nb::tuple outline(const Pipeline& steps, nb::handle input, const nb::dict& named,
                  const Names& outputs) {
  const auto [spec, geometry] = info_from(input);
  PlanOptions options{.geometry = geometry, .outputs = outputs, .follows_numpy = true};
  for (const auto& [name, info] : named)
    options.inputs[nb::cast<std::string>(name)] = info_from(info);
  const Outline result = steps.outline(spec, options);
  nb::dict results;
  results[""] = described(result.output);
  for (const std::string& name : result.defined)
    results[name.c_str()] = described(result.named.at(name));
  nb::list reaches;
  for (const auto& [before, after, is_whole, wraps] : result.reach)
    reaches.append(is_whole ? nb::none()
                            : nb::object(nb::make_tuple(std::max(before, after), wraps)));
  return nb::make_tuple(results, reaches, result.notes);
}

Names texts_of(const Pipeline& steps) {
  Names texts;
  for (std::size_t index = 0; index < steps.size(); ++index) texts.push_back(steps[index].text());
  return texts;
}

nb::tuple reconstruct(const Pipeline& method, const std::string& device, nb::handle kspace,
                      const nb::dict& labels, const nb::dict& keywords, bool gives_maps,
                      const nb::callable& check) {
  check_not_forked();
  if (method.size() == 0 || !kspace_use_of(method[0]))
    throw UsageError("a reconstruction starts with its method, such as rss, sense or cs");
  const LoadOptions given = load_options(labels);
  KspaceOptions options{given};
  for (const auto& [name, value] : keywords)
    options.assign(nb::cast<std::string>(name), value_of(value));
  const ParameterValue source = value_of(kspace);
  const auto* const samples = source.get_if<ParameterValue::Array>();
  Iteration last;
  const auto monitor = [&](const Iteration& iteration) { return checker(check)(last = iteration); };
  Names notes;
  XData image;
  XData maps;
  const auto open = [&] {
    return samples != nullptr
               ? KspaceFile(XData((*samples)->array().clone(), (*samples)->geometry()), options)
               : KspaceFile(to_string(source), options);
  };
  {
    const nb::gil_scoped_release unlocked;
    image = on_device(device, [&](const CLapp& app) {
      if (gives_maps) maps = open().maps(app, method[0]);
      KspaceFile scan = open();
      notes = scan.notes();
      return std::move(scan).reconstruct({app}, method[0], {}, monitor);
    });
    if (!last.advice.empty()) notes.push_back(last.advice);
  }
  image.set_geometry(
      relabelled(image.geometry(), image.array().shape(), {.spacing = given.spacing}));
  return nb::make_tuple(kept_on_host(std::move(image)),
                        gives_maps ? kept_on_host(std::move(maps)) : nb::none(), method.after(1),
                        notes);
}

nb::object load_array(const std::string& location, const nb::dict& keywords) {
  const LoadOptions options = load_options(keywords);
  auto [array, name] = [&] {
    const nb::gil_scoped_release unlocked;
    const ArrayReader reader(location, options);
    return std::pair(on_host(reader), reader.location().name);
  }();
  return kept_on_host(std::move(array), std::move(name));
}

nb::object open_array(const std::string& location, const nb::dict& keywords,
                      const std::string& device) {
  const LoadOptions options = load_options(keywords);
  return wrapped([&] {
    const nb::gil_scoped_release unlocked;
    return open(app_for(device), location, options);
  }());
}

void save_array(const std::string& location, nb::handle array, const Geometry& geometry,
                const std::string& name, const nb::dict& keywords) {
  const SaveOptions options = save_options(keywords);
  Variable* const variable = variable_in(array);
  if (variable != nullptr) variable->check_usable();
  Array own = (variable == nullptr    ? borrowed_array(array)
               : variable->is_on_host ? variable->array
                                      : variable->on_device())
                  .with_geometry(geometry);
  const nb::gil_scoped_release unlocked;
  save(location, std::move(own), options, name);
}

}  // namespace

void bind_steps(nb::module_& module) {
  nb::class_<Pipeline>(module, "Steps")
      .def_static("parse", parse_steps)
      .def_static("make", make_step)
      .def("__len__", &Pipeline::size)
      .def("text", &Pipeline::text)
      .def("texts", texts_of)
      .def("outline", outline)
      .def("run", run)
      .def("record", record)
      .def("reconstruct", reconstruct);
  module.def("parameters_of", parameters_of);
  module.def("numbering_order",
             [](nb::handle array) { return detail::numbering_order(info_from(array)); });
  module.def("load", load_array);
  module.def("open", open_array);
  module.def("save", save_array);
}

}  // namespace ndcl::python
