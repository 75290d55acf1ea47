#include "ndcl/scans/kspace_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/axes.hpp"
#include "data/host_cast.hpp"
#include "io/array_file.hpp"
#include "mri/batches.hpp"
#include "mri/mask.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/mri/coils.hpp"
#include "scans/companions.hpp"

namespace ndcl {
namespace {

/// Among the first samples, so that it costs nothing for a large scan.
Position strongest_sample(const NDArray& samples) {
  constexpr std::size_t most = std::size_t{1} << 20;
  const auto find = [&]<class T>(const HostView<T>& values) {
    const std::span first(values.data(), std::min(values.size(), most));
    return std::ranges::max_element(first, {},
                                    [](T z) { return z.real() * z.real() + z.imag() * z.imag(); }) -
           first.begin();
  };
  return samples.shape().position_of(samples.dtype() == DType::complex64
                                         ? find(samples.read<std::complex<float>>())
                                         : find(samples.read<std::complex<double>>()));
}

bool peaks_in_a_corner(const KData& kspace) {
  const Shape& shape = kspace.array().shape();
  const Position peak = strongest_sample(kspace.array());
  return std::ranges::all_of(std::array{Axis::x, Axis::y}, [&](Axis name) {
    if (kspace.length(name) < 16) return false;
    const std::size_t axis = find_axis(kspace.axes(), name).value();
    return std::min(peak[axis], shape[axis] - peak[axis]) <= shape[axis] / 16;
  });
}

void add_mask(KData& kspace, const KspaceOptions& options) {
  if (!options.mask) return;
  const NDArray mask =
      detail::aligned(options.mask->load(), kspace, options.load.axes.empty(), "mask");
  // A mask may repeat itself for each coil. Compacting it would hide any other wrong length.
  const std::size_t coil = find_axis(kspace.axes(), Axis::coil).value_or(Shape::max_rank - 1);
  const bool has_coils = mask.shape()[coil] > 1 && mask.shape()[coil] == kspace.length(Axis::coil);
  kspace.set_mask(NDArray(has_coils ? mask.shape().with(coil, 1) : mask.shape(), DType::boolean));
  kspace.set_mask(detail::compact_mask(cast_on_host(mask, DType::boolean)));
}

}  // namespace

struct KspaceFile::State {
  /// Adds the maps, and compresses the coils.
  void prepare(const CLapp& app);

  KspaceOptions options;
  KData kspace;
  /// If set, the samples are still in the file, and the KData's array only has their shape.
  PartReader samples{};
};

void KspaceFile::State::prepare(const CLapp& app) {
  const std::size_t all = kspace.length(Axis::coil);
  const std::size_t coils = options.coils > 0 ? options.coils : all;
  std::unique_ptr<XData> given;
  if (options.maps) given = std::make_unique<XData>(options.maps->load());
  const auto add_maps = [&] {
    if (!given) return;
    kspace.set_maps(
        as_complex(detail::aligned(std::move(*given), kspace, options.load.axes.empty(), "maps")));
    given.reset();
  };

  // Maps that were estimated after the same compression have its coils already.
  const std::size_t coil_axis = find_axis(kspace.axes(), Axis::coil).value_or(0);
  if (given && given->length(Axis::coil) != coils && given->array().shape()[coil_axis] != coils)
    add_maps();
  if (coils != all) kspace = compress_coils(app, kspace, coils);
  add_maps();
}

KspaceFile::KspaceFile(const std::string& location, const KspaceOptions& options) {
  const auto [path, name] = parse_location(location);
  const std::vector<Axis>& given = options.load.axes;
  state_ = [&, &own_path = path, &own_name = name] {
    const ArrayFile file(own_path, {options.load.raw});
    const StoredArray stored = file.open(own_name);
    const std::vector<Axis> axes = kspace_axes(stored.spec.shape, stored.geometry.axes, given);
    const bool has_slices = stored.spec.shape[find_axis(axes, Axis::slice).value_or(no_axis)] > 1;
    if (!stored.read_part || !has_slices || !is_complex(stored.spec.dtype) || options.coils > 0)
      return std::make_shared<State>(State{options, file.load_kdata(own_name, given)});
    return std::make_shared<State>(State{options, {NDArray(stored.spec), axes}, stored.read_part});
  }();
  add_mask(state_->kspace, options);
}

KspaceFile::KspaceFile(XData samples, const KspaceOptions& options) {
  std::vector<Axis> axes =
      kspace_axes(samples.array().shape(), samples.geometry().axes, options.load.axes);
  state_ = std::make_shared<State>(
      State{options, {as_complex(std::move(samples.array())), std::move(axes)}});
  add_mask(state_->kspace, options);
}

std::vector<std::string> KspaceFile::notes(const Process& method) const {
  const KData& kspace = state_->kspace;
  std::vector<std::string> notes;
  const std::size_t x = kspace.length(Axis::x);
  const std::size_t y = kspace.length(Axis::y);
  if (const std::size_t coils = kspace.length(Axis::coil);
      coils > std::min(x, y) && std::min(x, y) > 1)
    notes.push_back(
        fmt::format("that is {} coils of {}x{} samples; check the axes' names", coils, x, y));

  const bool expects_centre = method.kspace_use().value_or(KspaceUse{false}).is_centered;
  if (expects_centre && !state_->samples && kspace.array().count() > 0 &&
      peaks_in_a_corner(kspace)) {
    notes.emplace_back(
        "the k-space is strongest in a corner; if frequency 0 comes first, as from fft2, add "
        "centered=false");
  }
  return notes;
}

KData KspaceFile::load(const CLapp& app) && {
  NDArray& array = state_->kspace.array();
  if (state_->samples) array = read_part(state_->samples, {array.shape()}, array.dtype());
  state_->prepare(app);
  return std::move(state_->kspace);
}

XData KspaceFile::reconstruct(const std::vector<CLapp>& apps, const Process& method,
                              const Sharing& sharing, const Monitor& monitor) && {
  if (apps.empty()) throw UsageError("a reconstruction needs a device");
  const std::shared_ptr<State> state = std::move(state_);
  state->prepare(apps.front());
  return detail::reconstruct(apps, method, state->kspace, state->samples, sharing, monitor);
}

}  // namespace ndcl
