#include "devices.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <mutex>

#include "ndcl/core/error.hpp"

namespace ndcl::python {
namespace {

namespace nb = nanobind;

struct Apps {
  std::atomic<bool> has_used_driver = false;
  std::atomic<bool> is_forked = false;
  std::mutex mutex;
  std::list<CLapp> open;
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

void free_memory() {
  check_not_forked();
  const std::scoped_lock lock(apps().mutex);
  for (const CLapp& app : apps().open) app.trim_pool();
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
  const auto same = std::ranges::find_if(
      all.open, [&](const CLapp& app) { return app.device().handle() == device.handle(); });
  return *(all.by_selector[selector] =
               same != all.open.end() ? &*same : &all.open.emplace_back(device));
}

void bind_devices(nb::module_& module) {
  pthread_atfork(nullptr, nullptr, [] { apps().is_forked = apps().has_used_driver.load(); });
  module.def("devices", list_devices);
  module.def("free_memory", free_memory, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace ndcl::python
