#pragma once

#include <optional>
#include <span>
#include <vector>

#include "io/hdf5.hpp"

namespace ndcl::hdf5 {

/// How a dataset's numbers stand for its values, by the CF conventions of netCDF and xarray.
struct Packing {
  /// The attributes that say so, and that are untrue of the values.
  static constexpr std::array attributes{"scale_factor",  "add_offset", "_FillValue", "valid_range",
                                         "missing_value", "valid_min",  "valid_max"};

  /// None if the numbers are the values.
  static std::optional<Packing> of(hid_t dataset, DType stored);

  /// Takes numbers that have been converted to `dtype`.
  void unpack(std::span<std::byte> bytes) const;

  /// float32 or float64.
  DType dtype;
  double scale;
  double offset;
  /// These become NaN.
  std::vector<double> missing;
};

}  // namespace ndcl::hdf5
