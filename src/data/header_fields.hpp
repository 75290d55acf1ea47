#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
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
  /// Whether the channels were stored as the colours of each voxel.
  bool is_rgb = false;
};

struct MrcFields {
  /// An extended header that says something of each section, such as its tilt.
  struct Records {
    std::string type;
    /// The header's NINT and NREAL, which tell how some types are laid out.
    std::array<std::int16_t, 2> layout{};
    std::string bytes;
    /// Of one section's; 0 if that is not known.
    std::size_t record_bytes = 0;
    std::size_t sections = 0;
    Axis axis = Axis::unknown;
  };
  /// What the space group refers to.
  struct Crystal {
    int space_group = 1;
    /// In angstroms along x, y and z; 0 if the cell is just the array's box.
    std::array<double, 3> cell{};
    /// The other kind of extended header, with its type.
    std::string symmetry;
    std::string symmetry_type;
  };

  /// Whether the origin was given as the number of the first voxel.
  bool has_start = false;
  /// Along the columns, rows and sections.
  std::array<Axis, 3> axes{Axis::x, Axis::y, Axis::z};
  /// The voxels' depth in angstroms that the header of an image stack gives.
  double stack_depth = 0;
  std::vector<std::string> labels{};
  Crystal crystal{};
  Records records{};
};

struct Hdf5Fields {
  /// An HDF5 file with the dataset's attributes, and the names of those that are still true.
  std::shared_ptr<const std::string> image;
  std::vector<std::string> attributes;
  /// Of the dimensions, also where they name no Axis.
  std::vector<std::string> labels;
  /// In um along z, y and x, if the file does not tell which axes those are.
  std::vector<double> unplaced_sizes;
};

/// All reds, then all greens and all blues.
using Palette = std::shared_ptr<const std::vector<std::uint16_t>>;

/// How a viewer shows a TIFF's values.
struct TiffFields {
  bool is_min_white = false;
  Palette lookup_table{};
};

/// What a HeaderFields holds.
struct detail::Fields {
  static const Fields& of(const Geometry& geometry);
  /// Each does nothing unless it has such fields.
  static void edit(Geometry& geometry, const std::function<void(Fields&)>& change);
  static void edit_nifti(Geometry& geometry, const std::function<void(NiftiFields&)>& change);
  void put_into(Geometry& geometry) const;

  std::optional<NiftiFields> nifti{};
  std::optional<MrcFields> mrc{};
  Hdf5Fields hdf5{};
  TiffFields tiff{};
};

}  // namespace ndcl
