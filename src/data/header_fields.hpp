#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ndcl/data/geometry.hpp"

namespace ndcl {

/// The first three rows of a homogeneous matrix.
using Affine = std::array<std::array<double, 4>, 3>;

struct NiftiFields {
  struct Intent {
    int code = 0;
    std::array<double, 3> parameters{};
    std::string name;
  };
  struct SliceTiming {
    int code = 0;
    std::int64_t first = 0;
    std::int64_t last = 0;
    double duration = 0;
  };
  struct Extension {
    std::int32_t code;
    std::string content;
  };

  int qform_code = 0;
  int sform_code = 0;
  /// Between the two worlds, so that it stays true whatever moves the elements.
  Affine qform_from_sform{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
  /// The file's number of axes, if the last of them has the length 1.
  std::size_t padded_rank = 0;
  Intent intent;
  std::string description;
  std::string auxiliary_file;
  /// Those of frequency encoding, phase encoding and slices.
  std::array<Axis, 3> encoded_axes{};
  SliceTiming slices;
  double time_offset = 0;
  std::vector<Extension> extensions;
};

struct MrcFields {
  /// Whether the origin was given as the number of the first voxel.
  bool has_start = false;
  int space_group = 1;
  std::vector<std::string> labels;
};

/// What a HeaderFields holds.
struct detail::Fields {
  static const Fields& of(const Geometry& geometry);
  /// Does nothing unless it has NIfTI's.
  static void edit_nifti(Geometry& geometry, const std::function<void(NiftiFields&)>& edit);
  void put_into(Geometry& geometry) const;

  std::optional<NiftiFields> nifti{};
  std::optional<MrcFields> mrc{};
  /// Whether a TIFF shows its least value as white.
  bool is_min_white = false;
};

}  // namespace ndcl
