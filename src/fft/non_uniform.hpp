#pragma once

#include <optional>

#include "fft/gridding_window.hpp"
#include "fft/sample_tables.hpp"
#include "fft/transform.hpp"

namespace ndcl::detail {

struct NonUniformWork {
  /// With as many axes as the trajectory has coordinates.
  Shape image;
  DType dtype;
  /// The images that share a trajectory, and how many such sets follow each other. The sets take
  /// the trajectories in turn.
  std::size_t batch = 1;
  std::size_t frames = 1;
  double tolerance = 1e-4;
};

/// The Fourier transform between images and samples anywhere, scaled as a unitary one. It is a
/// transform on a finer grid, and a window round each sample there.
class NonUniformTransform {
 public:
  NonUniformTransform(const CLapp& app, const NonUniformWork& work);

  /// Needed before any of the following. It is float64, of rank x samples x trajectories, in cycles
  /// per field of view.
  void set_trajectory(const NDArray& coordinates);

  void forward(const Stream& stream, const NDArray& images, NDArray& samples);
  void adjoint(const Stream& stream, const NDArray& samples, NDArray& images);

  /// The weighted sum of the samples near each. Times `density_unit`, that of ones is 1 where they
  /// lie as a Cartesian scan's do.
  void sum_neighbours(const Stream& stream, const NDArray& samples, NDArray& sums);
  [[nodiscard]] double density_unit() const;

  [[nodiscard]] std::size_t scratch_bytes() const;

 private:
  /// The host's side of `gridding_t` in kernels/fft/gridding.cl.
  struct Layout {
    std::array<cl_int, 3> grid, image, tiles;
    cl_int chunks, trajectories, volumes;
    cl_int pieces, joins, slots;
    cl_int samples;
    cl_long batch;
  };
  struct Spreader {
    Kernel kernel;
    Grid grid;
    Program program;
    GridShape::Lengths tile;
  };

  [[nodiscard]] Spreader make_spreader() const;
  void move_rows(Kernel& kernel, const Stream& stream, const NDArray& from, NDArray& to,
                 const GridShape::Lengths& lengths, cl_int first_volume);
  void interpolate(const Stream& stream, const NDArray& grids, NDArray& samples,
                   cl_int first_volume);
  void spread(const Stream& stream, const NDArray& samples, cl_int first_volume);
  NDArray& transformed(const Stream& stream, bool is_inverse);

  CLapp app_;
  NonUniformWork work_;
  GriddingWindow window_;
  std::size_t chunk_;
  Spreader spreader_;
  Kernel pad_;
  Kernel crop_;
  Kernel interpolate_;
  Kernel join_;
  GridShape grid_;
  Layout layout_{};
  /// Of chunk x the grid's three axes x the volumes that are done at once.
  NDArray grids_;
  FourierTransform transform_;
  /// Empty if the transform works in place.
  NDArray other_grids_;
  NDArray corrections_;
  std::optional<SampleTables> tables_;
  NDArray slots_;
};

}  // namespace ndcl::detail
