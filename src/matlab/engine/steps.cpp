// ndcl(A, STEPS, NAME, VALUE, ...). ndcl.m has its help.

#include "steps.hpp"

#include <algorithm>
#include <cctype>

#include "functions.hpp"
#include "help.hpp"
#include "options.hpp"
#include "session.hpp"

namespace ndcl::matlab {
namespace {

constexpr std::array own_options{"device", "axes", "spacing"};
constexpr std::array kspace_arrays{"mask", "maps", "trajectory", "density", "noise"};
constexpr std::array kspace_options{"mask",  "maps",  "trajectory", "density", "noise",
                                    "coils", "units", "size",       "spokes",  "delays"};

/// Whether steps have words that end in a whole name.
bool mentions(const std::string& steps, const std::string& words) {
  for (std::size_t at = steps.find(words); at != std::string::npos;
       at = steps.find(words, at + 1)) {
    const auto next = static_cast<unsigned char>(steps[at + words.size()]);
    if (std::isalnum(next) == 0 && next != '_') return true;
  }
  return false;
}

/// BART's trajectories in a plane have a third row of zeros. Steps are planned without the values
/// of what they name, so they cannot see that.
std::optional<Array> without_idle_row(const Argument& trajectory) {
  if (trajectory.shape()[0] != 3) return std::nullopt;
  const Array points = without_geometry(narrowed(trajectory.value()));
  if (is_complex(points.dtype()) || occurs(slice(points, 0, 2) != 0)) return std::nullopt;
  return stretch(points, 0, 0, 2);
}

/// As the command prints them.
std::string table_of_shifts(const NDArray& shifts) {
  const Shape& shape = shifts.shape();
  std::string text = "shifts:\nframe";
  for (std::size_t axis = 0; axis < shape[1]; ++axis) text += fmt::format("  axis{} ", axis);
  dispatch(shifts.dtype(), [&]<class T>(T /*unused*/) {
    const auto values = shifts.read<T>();
    for (std::size_t frame = 0; frame < shape[0]; ++frame) {
      text += fmt::format("\n{:<5}", frame);
      for (std::size_t axis = 0; axis < shape[1]; ++axis)
        text += fmt::format("  {: .3f}",
                            static_cast<double>(std::real(values[frame + axis * shape[0]])));
    }
  });
  return text + '\n';
}

class StepCall {
 public:
  explicit StepCall(const Call& call) : call_(call) {
    if (call.size() < 2 || !call[1].is_text())
      throw InputError("give an array and steps, as in ndcl(A, 'mean', 'size', 3)");
    const std::string text = call[1].text();
    std::map<std::string, Argument> parameters;
    for (std::size_t i = 2; i < call.size(); i += 2) {
      const std::string name = call[i].text();
      const std::string option = name.starts_with("--") ? name.substr(2) : "";
      const bool is_known =
          std::ranges::count(own_options, option) + std::ranges::count(kspace_options, option) > 0;
      if (name.starts_with('-') && !is_known) throw ForCommand();
      if (i + 1 == call.size()) throw InputError(name + " has no value");
      if (is_known) {
        options_.add(option, call[i + 1]);
      } else if (!(mentions(text, '@' + name) ? operands_ : parameters)
                      .emplace(name, call[i + 1])
                      .second) {
        throw InputError(name + " is given twice");
      }
    }
    steps_ = parameters.empty() ? builtin_steps().parse(text) : with_parameters(text, parameters);
    for (const auto& [name, value] : operands_) {
      if (name != "trajectory_" && !mentions(text, "trajectory=@" + name)) continue;
      if (const auto planar = without_idle_row(value)) planar_.emplace(name, *planar);
    }
  }

  Outputs run() const {
    const auto device = options_.get<std::string>("device", Session::get().chosen_device());
    return with_needed_precision(device,
                                 [&](const std::string& selector) { return run_on(selector); });
  }

 private:
  /// They are those of the last step.
  Pipeline with_parameters(const std::string& text, const std::map<std::string, Argument>& given) {
    std::vector<std::string> words = split_words(text);
    std::map<std::string, ParameterValue> values;
    for (; !words.empty() && words.back().find('=') != std::string::npos; words.pop_back()) {
      const std::size_t sign = words.back().find('=');
      values[words.back().substr(0, sign)] = words.back().substr(sign + 1);
    }
    if (words.empty()) throw InputError("the parameters have no step");
    const StepInfo& step = builtin_steps().find(words.back());
    words.pop_back();
    for (const auto& [name, value] : given) {
      if (values.contains(name)) throw InputError(name + " is given twice");
      const auto declared = std::ranges::find(step.parameters, name, &StepInfo::Parameter::name);
      const bool takes_array =
          declared == step.parameters.end() ||
          (declared->kind == ParameterKind::array && !declared->is_read_to_plan);
      // A vector of weights with an axis is a list, and otherwise it keeps its direction.
      const bool is_list = name == "weights" && (given.contains("axis") || values.contains("axis"));
      if (takes_array && !is_list && !value.is_text() &&
          (value.count() != 1 || is_complex(value.dtype()))) {
        values[name] = '@' + name + '_';
        operands_.emplace(name + '_', value);
      } else {
        values[name] = parameter_of(value);
      }
    }
    Pipeline last = builtin_steps().make(step.name, values);
    return words.empty() ? last : builtin_steps().parse(words) | std::move(last);
  }

  [[nodiscard]] bool stays_on_device() const {
    return std::ranges::any_of(call_, &Argument::is_held);
  }

  [[nodiscard]] Outputs run_on(const std::string& selector) const {
    const auto held = std::ranges::find_if(call_, &Argument::is_held);
    const bool follows =
        held != call_.end() && options_.find("device") == nullptr && selector != "double";
    const CLapp app = follows ? held->value().app() : Session::get().app(selector);
    if (steps_.size() > 0 && kspace_use_of(steps_[0])) return reconstruct(app);
    for (const std::string name : kspace_options) {
      if (options_.find(name) != nullptr)
        throw InputError(fmt::format("--{} is for a reconstruction, such as cs", name));
    }
    if (!stays_on_device()) {
      XData input = call_[0].data();
      input.set_geometry(options_.geometry_for(input.shape(), {}));
      return run_now(app, steps_, input, call_.outputs);
    }
    const Array input = ranked(call_[0].value(), 2);
    return record(steps_,
                  (follows ? input : to_device(input, app))
                      .with_geometry(options_.geometry_for(input.shape(), input.geometry())),
                  call_.outputs);
  }

  [[nodiscard]] KspaceFile open_scan() const {
    KspaceOptions options{options_.labels()};
    for (const std::string name : kspace_options) {
      const Argument* const value = options_.find(name);
      if (value == nullptr) continue;
      const bool is_array = !value->is_text() && std::ranges::count(kspace_arrays, name) > 0;
      options.assign(
          name, is_array ? std::make_shared<const XData>(value->data()) : parameter_of(*value));
    }
    return KspaceFile(call_[0].data(), options);
  }

  [[nodiscard]] Outputs reconstruct(const CLapp& app) const {
    Session& session = Session::get();
    KspaceFile scan = open_scan();
    session.warn(scan.notes());
    std::string advice;
    XData image =
        std::move(scan).reconstruct({app}, steps_[0], {}, [&](const Iteration& iteration) {
          if (!iteration.advice.empty()) advice = iteration.advice;
          session.poll();
          return true;
        });
    if (!advice.empty()) session.warn({advice});
    image.set_geometry(
        relabelled(image.geometry(), image.shape(), {.spacing = options_.labels().spacing}));

    const Pipeline rest = steps_.after(1);
    const bool gives_maps =
        kspace_use_of(steps_[0]).value().has_maps &&
        call_.outputs == further_names(rest, {image.spec(), image.geometry()}).size() + 2;
    const std::size_t count = call_.outputs - (gives_maps ? 1 : 0);
    Outputs outputs = stays_on_device() ? record(rest, Array(app, std::move(image)), count)
                                        : run_now(app, rest, image, count);
    if (!gives_maps) return outputs;
    XData maps = open_scan().maps(app, steps_[0]);
    if (stays_on_device()) {
      outputs.emplace_back(uploaded(app, std::move(maps)));
    } else {
      plain_output(count, maps.spec()).copy_from(maps.array());
    }
    return outputs;
  }

  /// What steps give besides their output.
  [[nodiscard]] std::vector<std::string> further_names(const Pipeline& steps,
                                                       const ArrayInfo& input) const {
    PlanOptions planned{input.geometry};
    for (const auto& [name, value] : operands_) {
      const Array operand = value.is_held() ? ranked(value.value(), 2) : Array();
      planned.inputs[name] = value.is_held() ? ArrayInfo{operand.spec(), operand.geometry()}
                                             : ArrayInfo{{value.shape(), value.dtype()}};
    }
    for (const auto& [name, points] : planar_) planned.inputs[name] = {points.spec()};
    return steps.outline(input.spec, planned).defined;
  }

  static void keep_wanted(std::vector<std::string>& names, std::size_t count) {
    if (count > names.size() + 1) {
      throw InputError(
          fmt::format("the steps give only {} of those outputs; keep as=NAME gives one more",
                      names.size() + 1));
    }
    names.resize(std::max<std::size_t>(1, count) - 1);
  }

  [[nodiscard]] Outputs record(const Pipeline& steps, Array input, std::size_t count) const {
    ApplyOptions options;
    for (const auto& [name, value] : operands_) options.inputs[name] = ranked(value.value(), 2);
    for (const auto& [name, points] : planar_)
      options.inputs[name] = to_device(points, input.app());
    if (count > 1) options.outputs = further_names(steps, {input.spec(), input.geometry()});
    keep_wanted(options.outputs, count);
    const Applied applied = apply_steps(std::move(input), steps, options);
    Session::get().warn(applied.notes);
    Outputs outputs{applied.output};
    for (const std::string& name : options.outputs) outputs.emplace_back(applied.named.at(name));
    return outputs;
  }

  /// In the memory of an array of the workspace.
  static NDArray plain_output(std::size_t place, const ArraySpec& spec) {
    void* const memory = Session::get().add(ndcl_array, place, spec);
    return dispatch(spec.dtype, [&]<class T>(T /*unused*/) {
      return NDArray::borrow(spec.shape, static_cast<T*>(memory));
    });
  }

  /// Plain arrays are read and written where they lie, so no outputs are left to give.
  [[nodiscard]] Outputs run_now(const CLapp& app, const Pipeline& steps, const XData& input,
                                std::size_t count) const {
    std::map<std::string, NDArray> operands;
    RunOptions options;
    for (const auto& [name, value] : operands_) operands[name] = value.data().array();
    for (const auto& [name, points] : planar_) operands[name] = points.values();
    for (const auto& [name, values] : operands) options.inputs.emplace_back(name, values);
    options.outputs = further_names(steps, {input.spec(), input.geometry()});
    const bool prints_shifts = count <= 1 && std::ranges::count(options.outputs, "shifts") > 0;
    keep_wanted(options.outputs, count);
    if (prints_shifts) options.outputs = {"shifts"};
    options.allocate = [&](const std::string& name, const ArraySpec& spec) {
      if (name.empty()) return plain_output(0, spec);
      const auto place = std::ranges::find(options.outputs, name) - options.outputs.begin() + 1;
      return prints_shifts ? NDArray(spec) : plain_output(place, spec);
    };
    Session& session = Session::get();
    options.progress = [&](const Progress& /*unused*/) { session.poll(); };
    const Results results = steps.run_with(app, input, options);
    // Reading brings the values into the workspace's memory.
    static_cast<void>(results.output.read<std::byte>());
    for (const auto& [name, result] : results.named) static_cast<void>(result.read<std::byte>());
    session.warn(results.notes);
    if (prints_shifts) session.add(ndcl_printed, 0, table_of_shifts(results.named.at("shifts")));
    return {};
  }

  const Call& call_;
  Options options_;
  std::map<std::string, Argument> operands_;
  /// What stands for those of them that are trajectories in a plane.
  NamedArrays planar_;
  Pipeline steps_;
};

}  // namespace

Functions step_functions() {
  constexpr auto internal = Function::Kind::internal;
  const auto apply = [](const Call& call) {
    return call[0].is_text() ? answer_question(call) : StepCall(call).run();
  };
  return {{"ndcl", 1, Function::many, apply, Function::many, internal},
          {"ndcl_start", 0, 0, [](const Call& /*unused*/) { return Outputs(); }, 0, internal}};
}

}  // namespace ndcl::matlab
