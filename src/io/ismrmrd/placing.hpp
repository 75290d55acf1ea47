#pragma once

#include "io/ismrmrd/raw_scan.hpp"
#include "io/ismrmrd/readouts.hpp"
#include "ndcl/data/kdata.hpp"

// Where readouts lie in an array of x, y, z, coil, time, slice and echo. The results refer to the
// scan's samples, and each function throws UsageError for counters that have no place.

namespace ndcl {

/// On the encoded grid. That grows a little if the readouts overshoot it.
Readouts place_on_grid(const RawScan& scan, std::vector<std::string>& notes);

/// A separate calibration scan, on the same grid and with one frame for each slice.
Readouts place_calibration(const RawScan& scan, const Readouts& imaging);

/// With the samples of each along x, and one after the other along y.
Readouts place_in_turn(const RawScan& scan);

/// For readouts that were placed in turn: their trajectory and density, if the file has them.
void add_trajectory(const RawScan& scan, const Readouts& placed, bool finds_units, KData& kspace);

/// The field of view that the readouts encode, in mm.
std::array<double, 3> encoded_field(const RawScan& scan);

}  // namespace ndcl
