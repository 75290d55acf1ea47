#include "devices.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "module.hpp"
#include "ndcl/core/error.hpp"
#include "system/machine.hpp"

namespace ndcl::python {
namespace {

struct Apps {
  std::atomic<bool> has_used_driver = false;
  std::atomic<bool> is_forked = false;
  std::mutex mutex;
  /// By their device, and whether they leave doubles to another.
  std::map<std::pair<cl_device_id, bool>, CLapp> open;
  std::map<std::string, const CLapp*> by_selector;
};

/// Never destroyed, since a driver may be gone before this module is.
Apps& apps() {
  static auto* const all = new Apps;
  return *all;
}

nb::list list_devices() {
  note_driver_use();
  nb::list all;
  for (const Device& device : devices()) {
    all.append(nb::make_tuple(device.name, name_of(device.type), device.vendor, device.platform,
                              device.compute_units, device.memory_bytes, device.has_double));
  }
  return all;
}

/// So that Ctrl-C ends an evaluation.
void handle_signals(const Progress& /*now*/) {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void free_memory() {
  check_not_forked();
  const std::scoped_lock lock(apps().mutex);
  for (const auto& [device, app] : apps().open) app.trim_pool();
}

}  // namespace

bool is_forked() {
  return apps().is_forked;
}

void check_not_forked() {
  if (!is_forked()) return;
  throw DeviceError(
      "this process was forked after its parent had used OpenCL, which does not survive that; "
      "start it with multiprocessing.get_context('spawn'), or fork before the first call");
}

void note_driver_use() {
  check_not_forked();
  apps().has_used_driver = true;
}

const CLapp& app_for(const std::string& selector) {
  note_driver_use();
  Apps& all = apps();
  const std::scoped_lock lock(all.mutex);
  if (const auto known = all.by_selector.find(selector); known != all.by_selector.end())
    return *known->second;
  const Device device = select_device(selector);
  const bool turns = !device.has_double && detail::may_turn_to_double(selector);
  AppOptions options{.progress = handle_signals};
  if (turns) options.for_doubles = [] { return app_for("double"); };
  const auto own = all.open.try_emplace({device.handle(), turns}, device, options).first;
  return *(all.by_selector[selector] = &own->second);
}

std::size_t place_of(const CLapp& app) {
  const std::vector<Device> all = devices();
  const auto is_own = [&](const Device& one) { return one.handle() == app.device().handle(); };
  return static_cast<std::size_t>(std::ranges::find_if(all, is_own) - all.begin());
}

void bind_devices(nb::module_& module) {
  system::call_after_fork([] { apps().is_forked = apps().has_used_driver.load(); });
  module.def("devices", list_devices);
  module.def("is_forked", is_forked);
  module.def("free_memory", free_memory, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace ndcl::python
