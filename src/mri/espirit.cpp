// ESPIRiT: Uecker et al., Magnetic Resonance in Medicine 71 (2014), 990. Patches of the calibration
// region span a subspace, and the projection on it is a small matrix at each pixel.

#include "mri/espirit.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"
#include "mri/calibration.hpp"
#include "mri/calibration_scan.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/mri/model.hpp"
#include "process/machine.hpp"

namespace ndcl::detail {
namespace {

/// Bounds the eigenproblems. Coils beyond these many principal ones hold little but noise.
constexpr std::size_t max_principal_coils = 32;
/// Patterns with less than this share of the strongest one's power are not signal.
constexpr float least_power = 1e-3F;
/// The errors of a grid that is fitted to a trajectory lower the eigenvalues in faint tissue too.
constexpr double fitted_crop_share = 0.75;

Shape patch_for(const Shape& region) {
  const std::size_t longest = region[2] > 1 ? 4 : 6;
  const auto side = [&](std::size_t axis) { return std::min(longest, (region[axis] + 1) / 2); };
  return {side(0), side(1), side(2)};
}

Shape terms_of(const Shape& patch) {
  return {2 * patch[0] - 1, 2 * patch[1] - 1, 2 * patch[2] - 1};
}

std::size_t signal_rank(const std::vector<float>& powers, std::size_t coils) {
  // With enough coils most patterns are noise, whose powers end at a few times their median.
  const float noise_edge = coils >= 4 ? 4 * powers[powers.size() / 2] : 0;
  const float least = std::max(least_power, std::min(noise_edge, 0.02F));
  return static_cast<std::size_t>(
      std::ranges::count_if(powers, [&](float power) { return power > least; }));
}

/// What one slice's calibration gives.
struct Series {
  Matrix basis{0, 0};
  /// A column for each shift between two places of a patch, with a lower triangle in it.
  Matrix terms{0, 0};
  /// Of those shifts.
  Shape shifts{};
  double folded_share = 0;
};

/// Where the object folds over, a pixel's matrix has a second eigenvalue near 1. A few pixels of
/// the middle plane tell. None is on the edge, where the maps jump.
double folded_share_of(const Matrix& terms, const Shape& shifts, std::size_t coils) {
  constexpr std::size_t side = 12;
  constexpr float least_eigenvalue = 0.9F;
  std::array<int, 2> counts{};
  for (std::size_t pixel = 0; pixel < side * side; ++pixel) {
    Matrix sum(coils, coils);
    for (std::size_t term = 0; term < terms.columns; ++term) {
      const auto turns = [&](std::size_t axis, std::size_t place) {
        const auto shift =
            static_cast<long>(term / shifts.stride(axis) % shifts[axis] - shifts[axis] / 2);
        return static_cast<float>(shift) * (static_cast<float>(place) + 0.5F) / side;
      };
      const auto wave = std::polar(
          1.0F, 2 * std::numbers::pi_v<float> * (turns(0, pixel % side) + turns(1, pixel / side)));
      for (std::size_t row = 0, entry = 0; row < coils; ++row) {
        for (std::size_t column = 0; column <= row; ++column)
          sum(row, column) += wave * terms(entry++, term);
      }
    }
    const std::vector<float> values = eigenvalues_of(sum);
    for (std::size_t i = 0; i < counts.size(); ++i)
      counts.at(i) += values[i] > least_eigenvalue ? 1 : 0;
  }
  return counts[1] / std::max(1.0, static_cast<double>(counts[0]));
}

Series calibrate(const Matrix& values, const Shape& region) {
  const std::size_t coils = std::min(values.rows, max_principal_coils);
  const Matrix basis = PrincipalAxes(values).vectors.first_columns(coils);
  const Shape patch = patch_for(region);
  const PrincipalAxes patterns(patches_of(adjoint_times(basis, values), region, patch));
  const Matrix projection =
      times_own_adjoint(patterns.vectors.first_columns(signal_rank(patterns.powers, coils)));

  const Shape shifts = terms_of(patch);
  Matrix terms(coils * (coils + 1) / 2, shifts.count());
  const float share = 1 / static_cast<float>(patch.count());
  for (std::size_t a = 0; a < patch.count(); ++a) {
    for (std::size_t b = 0; b < patch.count(); ++b) {
      Matrix::Value* entry =
          &terms(0, shifts.count() / 2 + index_in(shifts, patch, a) - index_in(shifts, patch, b));
      for (std::size_t row = 0; row < coils; ++row) {
        for (std::size_t column = 0; column <= row; ++column)
          *entry++ += share * projection(a * coils + row, b * coils + column);
      }
    }
  }
  return {basis, terms, shifts, folded_share_of(terms, shifts, coils)};
}

NDArray waves_along(std::size_t length, std::size_t terms, DType dtype) {
  Matrix waves(terms, length);
  for (std::size_t i = 0; i < waves.values.size(); ++i) {
    const auto shift = static_cast<std::ptrdiff_t>(i % terms - terms / 2);
    const auto place = static_cast<std::ptrdiff_t>(i / terms - length / 2);
    waves.values[i] = std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(shift * place) /
                                          static_cast<double>(length));
  }
  return waves.as_array(dtype);
}

/// A GPU keeps a matrix in its registers, and must know its size. A CPU has one program for all,
/// and so has a GPU whose registers would not hold the matrix.
Program program_for(const CLapp& app, const ArraySpec& maps, std::size_t lanes) {
  const std::string real = opencl_type(real_of(maps.dtype));
  const std::size_t coils = std::min(maps.shape[Encoding::coil_axis], max_principal_coils);
  const bool is_general = is_cpu(app) || (has_few_registers(app) && coils > 6);
  Defines defines{{"REAL", real}, {"PART", real + (lanes > 1 ? std::to_string(lanes) : "")}};
  add_numbers(defines, {{"LANES", lanes},
                        {"IS_GENERAL", is_general},
                        {"MOST_SETS", is_general ? 2 : maps.shape[Encoding::set_axis]},
                        {"MOST_COILS", is_general ? max_principal_coils : coils}});
  return app.compile("#include <ndcl/mri/espirit.cl>", defines);
}

class Eigenmaps {
 public:
  Eigenmaps(const CLapp& app, const ArraySpec& maps, const Shape& terms, double crop)
      : app_(app),
        terms_(terms),
        crop_(crop),
        lanes_(is_cpu(app) ? vector_elements(app, size_of(real_of(maps.dtype))) : 1),
        program_(program_for(app, maps, lanes_)),
        fold_(program_.kernel("fold_rows")),
        solve_(program_.kernel("eigenmaps")) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      waves_.push_back(waves_along(maps.shape[axis], terms[axis], maps.dtype));
  }

  [[nodiscard]] const Shape& terms() const { return terms_; }

  void fill(NDArray& maps, std::size_t slice, const Series& series) {
    const Shape& shape = maps.shape();
    const NDArray terms = series.terms.as_array(maps.dtype());
    const std::size_t coils = series.basis.columns;
    const NDArray basis = series.basis.as_array(maps.dtype());
    NDArray rows({series.terms.rows * terms_[0], shape[1]}, maps.dtype());
    const cl_int4 counts{{static_cast<cl_int>(terms_[0]), static_cast<cl_int>(terms_[1]),
                          static_cast<cl_int>(terms_[2]), 1}};
    const std::size_t group =
        std::min({std::size_t{32}, fold_.max_work_group_size(), solve_.max_work_group_size()});
    const auto grid = [&](std::size_t width, std::size_t items) {
      return Grid({round_up(width, items), shape[1]}, {items, 1});
    };
    for (std::size_t z = 0; z < shape[2]; ++z) {
      fold_.launch(app_, grid(rows.shape()[0], group), terms, waves_[1], waves_[2], counts, coils,
                   z, overwrite(rows));
      solve_.launch(app_, grid(divide_up(shape[0], lanes_), is_cpu(app_) ? 1 : group), rows,
                    waves_[0], terms_[0], shape[0], basis, coils, shape[Encoding::coil_axis],
                    shape[Encoding::set_axis], crop_, maps,
                    slice * shape.stride(SenseModel::slice_axis) + z * shape.stride(2),
                    shape.stride(Encoding::coil_axis));
    }
  }

 private:
  CLapp app_;
  Shape terms_;
  double crop_;
  std::size_t lanes_;
  Program program_;
  Kernel fold_;
  Kernel solve_;
  std::vector<NDArray> waves_;
};

}  // namespace

EspiritMaps espirit_maps(const CLapp& app, const KData& kspace, const Samples& samples,
                         const MapOptions& options) {
  const Shape whole = samples.coil_images();
  const DType dtype = samples.values.dtype();
  const std::size_t coils = whole[Encoding::coil_axis];
  if (options.sets < 1 || options.sets > std::min<std::size_t>(2, coils))
    throw UsageError("there are one or two sets of maps, and no more than there are coils");
  if (!(options.crop >= 0 && options.crop < 1) || options.calibration < 6 ||
      options.calibration > 64)
    throw UsageError("the maps' crop is from 0 to below 1, and their calibration from 6 to 64");

  NDArray maps(
      {whole[0], whole[1], whole[2], coils, options.sets, 1, whole[SenseModel::slice_axis]}, dtype);
  if (coils == 1) {
    dtype == DType::complex64 ? maps.fill(std::complex<float>(1))
                              : maps.fill(std::complex<double>(1));
    return {std::move(maps)};
  }
  const std::optional<Samples> scan = calibration_scan(app, kspace, samples);
  std::vector<Series> slices(whole[SenseModel::slice_axis]);
  const std::size_t threads =
      std::min<std::size_t>(slices.size(), std::max(1U, std::thread::hardware_concurrency()));
  in_parallel(threads, [&](std::size_t first) {
    for (std::size_t slice = first; slice < slices.size(); slice += threads) {
      const CalibrationRegion region(scan ? *scan : samples, slice, options.calibration);
      slices[slice] = calibrate(region.values(), region.shape());
    }
  });
  const double crop = options.crop * (samples.scatter ? fitted_crop_share : 1);
  std::optional<Eigenmaps> eigenmaps;
  for (std::size_t slice = 0; slice < slices.size(); ++slice) {
    if (!eigenmaps || eigenmaps->terms() != slices[slice].shifts)
      eigenmaps.emplace(app, maps.spec(), slices[slice].shifts, crop);
    eigenmaps->fill(maps, slice, slices[slice]);
  }
  return {std::move(maps), std::ranges::max(slices, {}, &Series::folded_share).folded_share};
}

}  // namespace ndcl::detail

ndcl::XData ndcl::estimate_maps(const CLapp& app, const KData& kspace, const MapOptions& options) {
  const detail::Samples samples = detail::Samples::of(app, kspace, options.centered);
  return samples.layout.maps_outward(detail::espirit_maps(app, kspace, samples, options).maps);
}
