#pragma once

#include <hdf5.h>
#include <ismrmrd/ismrmrd.h>

#include <functional>

namespace ndcl {

/// Reads the acquisitions of an ISMRMRD file in turn, without their trajectories. Throws UsageError
/// if they are damaged. Hold a MatioScope.
void for_each_acquisition(hid_t file, const std::function<void(ISMRMRD::Acquisition&)>& take);

}  // namespace ndcl
