#pragma once

#include <vector>

#include "ndcl/runtime/device.hpp"

namespace ndcl {

Device describe_device(cl_device_id id);

/// Sorts best first.
void rank_devices(std::vector<Device>& devices);

/// `select_device` over a given, ranked list.
Device select_among(const std::vector<Device>& devices, const DeviceQuery& query);
Device select_among(const std::vector<Device>& devices, std::string_view selector);

}  // namespace ndcl
