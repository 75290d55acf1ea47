// A series that does not fit the device. Its frames have only their reference in common.

#include "motion/registration.hpp"
#include "ndcl/ops/measure/reduce.hpp"
#include "ndcl/solve/vectors.hpp"
#include "process/batches.hpp"

namespace ndcl {
namespace {

NDArray mean_of_frames(detail::Batches& batches, std::size_t axis, std::size_t rank) {
  const ArrayInfo& input = batches.input();
  const double share = 1 / static_cast<double>(input.spec.shape[axis]);
  NDArray mean(detail::without_channels(input, rank).with(axis, 1), DType::float32);
  Vectors vectors(batches.app(), mean.spec());
  const Pipeline sum =
      detail::as_fitted({}, input, rank) | Reduce({Reduction::sum, {static_cast<int>(axis)}});
  batches.for_each(sum, {axis}, [&](const detail::Batch& batch) {
    vectors.add(mean, share, batch.run().at(""));
  });
  return mean;
}

}  // namespace

bool Register::run_in_batches(detail::Batches& batches) const {
  RegisterOptions own = options();
  if (own.reference.kind == RegistrationReference::Kind::group ||
      detail::time_smoothness_of(own) > 0)
    return false;
  const auto& [spec, axes] = batches.input();
  const std::size_t rank = detail::frame_rank(own, spec.shape, axes);
  const std::size_t axis = detail::series_axis(batches.input(), rank);
  const Shape joined = detail::without_channels(batches.input(), rank);
  if (joined[axis] != spec.shape[axis]) return false;
  if (!own.reference.image.array()) {
    NDArray image =
        own.reference.kind == RegistrationReference::Kind::mean
            ? mean_of_frames(batches, axis, rank)
            : batches.read(axis, detail::reference_frame(own.reference, spec.shape[axis]));
    own.reference = {std::make_shared<const XData>(std::move(image), axes)};
  }

  // The axis of the frames in each result.
  const std::map<std::string, std::size_t> results{
      {"transforms", 2}, {"motion", 0}, {"field", rank + 1}};
  detail::BatchCut cut{axis};
  for (const auto& [name, frames_axis] : results) {
    if (batches.wants(name)) cut.results.push_back(name);
  }
  const std::size_t per_place = joined.stride(axis) / joined.stride(rank);
  detail::Failures failures(per_place * spec.shape[axis]);
  batches.for_each(Register(own), cut, [&](const detail::Batch& batch) {
    try {
      for (const auto& [name, values] : batch.run())
        batches.write(name, name.empty() ? axis : results.at(name),
                      batch.first * (name.empty() ? 1 : per_place), values);
    } catch (const detail::FailedFrames& failed) {
      std::ranges::copy(failed.failures, &failures[batch.first * per_place]);
    }
  });
  detail::FailedFrames::check(failures);
  return true;
}

}  // namespace ndcl
