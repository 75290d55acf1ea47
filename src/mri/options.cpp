#include "mri/options.hpp"

#include "process/builtin.hpp"

namespace ndcl {
namespace {

const Builtin<Rss, Grappa, Combine, Sense, Cs> reconstruction_steps(Subject::reconstruction);

}  // namespace

std::span<const std::string_view> names_of(PartialFourierMethod /*unused*/) {
  static constexpr std::array<std::string_view, 2> names{"zeros", "pocs"};
  return names;
}

namespace detail {

void declare_sampling(Parameters& parameters, bool& centered,
                      PartialFourierMethod& partial_fourier) {
  parameters.add("centered", centered,
                 "Whether the origins of k-space and of the image are at n/2, and not at 0.");
  parameters.add("partial_fourier", partial_fourier,
                 "If one side of k-space is missing, pocs fills it in from the image's phase.");
}

SenseModel model_for(const CLapp& app, const KData& kspace, const Process& method) {
  const KspaceUse use = method.kspace_use().value();
  return {app, kspace, {.sets = use.sets, .centered = use.is_centered}};
}

NDArray with_missing_side(const CLapp& app, NDArray images, const Samples& samples,
                          PartialFourierMethod method) {
  if (method == PartialFourierMethod::zeros || samples.scatter) return images;
  const auto partial = PartialFourier::of(samples.mask);
  return partial ? partial->completed(app, images) : std::move(images);
}

}  // namespace detail
}  // namespace ndcl
