#include <fmt/format.h>

#include <cmath>

#include "core/arithmetic.hpp"
#include "mri/batches.hpp"
#include "mri/matrix.hpp"
#include "mri/remade.hpp"
#include "mri/samples.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/mri/coils.hpp"
#include "process/machine.hpp"
#include "runtime/signature.hpp"
#include "solve/vector_kernels.hpp"

namespace ndcl {
namespace {

using detail::Matrix;

constexpr std::size_t strongest_samples = 20'000;

/// The coils' values at the strongest samples, which hold nearly all of the energy.
template <class Value>
Matrix strongest_columns(const HostView<const Value>& values, std::size_t axis) {
  const std::size_t coils = values.shape()[axis];
  const std::size_t inner = values.shape().stride(axis);
  std::vector<double> energies(values.size() / coils);
  for (std::size_t row = 0; row < values.size() / inner; ++row) {
    for (std::size_t i = 0; i < inner; ++i)
      energies[row / coils * inner + i] += std::norm(std::complex<double>(values[row * inner + i]));
  }
  if (!std::ranges::all_of(energies, [](double energy) { return std::isfinite(energy); }))
    throw UsageError("the k-space holds NaN or Inf; samples that were not acquired must be 0");
  std::vector<double> sorted = energies;
  Matrix columns(coils, std::min(strongest_samples, energies.size()));
  const auto weakest = sorted.end() - static_cast<std::ptrdiff_t>(columns.columns);
  std::ranges::nth_element(sorted, weakest);
  const double unit = std::sqrt(*std::max_element(weakest, sorted.end()));
  for (std::size_t i = 0, column = 0; i < energies.size() && column < columns.columns; ++i) {
    if (energies[i] < *weakest || energies[i] == 0) continue;
    for (std::size_t coil = 0; coil < coils; ++coil)
      columns(coil, column) =
          std::complex<double>(values[(i / inner * coils + coil) * inner + i % inner]) / unit;
    ++column;
  }
  return columns;
}

NDArray project(const CLapp& app, const NDArray& array, std::size_t axis, const Matrix& basis) {
  detail::check_floating(app, array.dtype(), "coil compression");
  const std::string real = opencl_type(real_of(array.dtype()));
  NDArray result(array.shape().with(axis, basis.columns), array.dtype());
  const std::size_t count = array.count() / basis.rows;
  Kernel kernel =
      app.compile("#include <ndcl/mri/compress.cl>",
                  {{"REAL", real}, {"PART", real}, {"KEPT", std::to_string(basis.columns)}})
          .kernel("compress");
  kernel.launch(app, in_groups(count, 64, kernel), array, overwrite(result),
                basis.as_array(array.dtype()), array.shape().stride(axis), basis.rows, count);
  return result;
}

/// A device need hold only one slice.
NDArray project_slices(const CLapp& app, const NDArray& array, const std::vector<Axis>& axes,
                       std::size_t axis, const Matrix& basis) {
  const std::size_t slices =
      array.count() / detail::slices_of(array.shape(), axes, 0, 1).shape.count();
  if (slices == 1) return project(app, array, axis, basis);
  NDArray result(array.shape().with(axis, basis.columns), array.dtype());
  const PartWriter write = writing_to(result);
  for (std::size_t slice = 0; slice < slices; ++slice) {
    const NDArray one = read_part(reading_from(array),
                                  detail::slices_of(array.shape(), axes, slice, 1), array.dtype());
    write(detail::slices_of(result.shape(), axes, slice, 1),
          project(app, one, axis, basis).read<std::byte>().data());
  }
  return result;
}

}  // namespace

KData compress_coils(const CLapp& app, const KData& kspace, std::size_t coils) {
  detail::check_reconstructable(kspace);
  if (coils < 1 || coils > kspace.length(Axis::coil))
    throw UsageError(
        fmt::format("cannot compress {} coils to {}", kspace.length(Axis::coil), coils));
  const NDArray& samples = kspace.array();
  const std::size_t axis = find_axis(kspace.axes(), Axis::coil).value_or(samples.shape().rank());
  const Matrix basis =
      detail::PrincipalAxes(samples.dtype() == DType::complex64
                                ? strongest_columns(samples.read<std::complex<float>>(), axis)
                                : strongest_columns(samples.read<std::complex<double>>(), axis))
          .vectors.first_columns(coils);

  const auto compress = [&](const NDArray& array) {
    return project_slices(app, array, kspace.axes(), axis, basis);
  };
  return detail::remade(kspace, compress(samples), kspace.axes(),
                        [&](const NDArray& array, const auto& /*axes*/, detail::Companion kind) {
                          return kind == detail::Companion::coils ? compress(array) : array.clone();
                        });
}

}  // namespace ndcl
