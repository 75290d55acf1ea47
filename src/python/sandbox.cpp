// The kernel sandbox. Reports travel as their JSON and their text; ndcl/sandbox.py wraps them.

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "devices.hpp"
#include "host.hpp"
#include "ndcl/sandbox/tuner.hpp"
#include "values.hpp"

namespace ndcl::python {
namespace {

template <class T>
T item(nb::handle fields, const char* name) {
  return nb::cast<T>(fields[name]);
}

std::map<std::string, KernelValue> kernel_values(nb::handle values) {
  std::map<std::string, KernelValue> converted;
  for (const auto& [name, value] : nb::cast<nb::dict>(values)) {
    KernelValue& own = converted[nb::cast<std::string>(name)];
    if (nb::isinstance<nb::str>(value)) {
      own.text = nb::cast<std::string>(value);
    } else {
      own.data = *value_of(value).get_if<ParameterValue::Array>();
    }
  }
  return converted;
}

KernelCall call_of(const nb::list& kernels) {
  using Texts = std::vector<std::string>;
  std::vector<KernelCall> calls;
  for (const nb::handle own : kernels) {
    const auto text = [&](const char* name) { return item<std::string>(own, name); };
    calls.push_back({text("file"), text("name"), kernel_values(own["arguments"]),
                     item<Defines>(own, "defines"), item<Texts>(own, "include"), text("grid"),
                     text("group"), text("source"), item<Texts>(own, "more_files"), text("options"),
                     item<bool>(own, "row_major"), text("repeat"), text("swap")});
  }
  KernelCall first = calls.at(0);
  first.then.assign(calls.begin() + 1, calls.end());
  return first;
}

/// Keeps what a signal's handler raises while the work runs without the interpreter's lock.
class SignalWatch {
 public:
  SandboxOptions options_from(const nb::dict& own) {
    note_driver_use();
    return {item<std::string>(own, "device"),
            kernel_values(own["expect"]),
            item<std::optional<double>>(own, "tol"),
            item<double>(own, "timeout"),
            item<std::optional<double>>(own, "atol"),
            [this] {
              const nb::gil_scoped_acquire locked;
              if (!raised && PyErr_CheckSignals() != 0) raised.emplace();
              return raised.has_value();
            }};
  }

  std::optional<nb::python_error> raised;
};

nb::tuple examine(const std::string& task, const nb::list& kernels, const nb::dict& options,
                  const std::string& target) {
  const KernelCall call = call_of(kernels);
  SignalWatch signals;
  Sandbox sandbox(signals.options_from(options));
  KernelReport report;
  try {
    const nb::gil_scoped_release unlocked;
    report = task == "run"     ? sandbox.run(call)
             : task == "check" ? sandbox.check(call)
                               : sandbox.profile(call, target);
    for (const KernelOutput& output : report.outputs) {
      if (!output.location.empty()) save(output.location, output.data);
    }
  } catch (const Error&) {
    if (!signals.raised) throw;
  }
  if (signals.raised) throw std::move(*signals.raised);
  nb::dict outputs;
  for (KernelOutput& output : report.outputs)
    outputs[output.parameter.c_str()] = kept_on_host(std::move(output.data));
  const std::string text = report.warnings + to_string(report);
  return nb::make_tuple(to_json(report), nb::bytes(text.data(), text.size()), outputs,
                        task == "profile" && report.timing ? roofline_svg(report) : "");
}

nb::tuple tune(const nb::list& kernels, const nb::dict& options, const nb::dict& search) {
  const KernelCall call = call_of(kernels);
  SignalWatch signals;
  const SandboxOptions own = signals.options_from(options);
  const KernelTuneOptions tuning{item<decltype(tuning.choices)>(search, "choices"),
                                 item<std::vector<std::string>>(search, "where"),
                                 item<double>(search, "budget"),
                                 {},
                                 item<std::size_t>(search, "trials"),
                                 item<std::string>(search, "log"),
                                 item<std::size_t>(search, "jobs"),
                                 item<std::uint32_t>(search, "seed")};
  const KernelTuning result = [&] {
    const nb::gil_scoped_release unlocked;
    return tune_kernel(call, tuning, own);
  }();
  // Ctrl-C ends the search and no more, so that its ranking is not lost.
  if (signals.raised && !signals.raised->matches(PyExc_KeyboardInterrupt))
    throw std::move(*signals.raised);
  const std::string text = to_string(result);
  const std::string table = to_csv(result);
  return nb::make_tuple(to_json(result), nb::bytes(text.data(), text.size()),
                        nb::bytes(table.data(), table.size()));
}

}  // namespace

void bind_sandbox(nb::module_& module) {
  module.def("examine_kernel", examine);
  module.def("tune_kernel", tune);
}

}  // namespace ndcl::python
