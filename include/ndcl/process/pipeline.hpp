#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/process/process.hpp"

namespace ndcl {

/// Processes run one after another, with the data staying on the device. An empty one copies.
class Pipeline final : public Process {
 public:
  /// None of them is a Pipeline.
  using Steps = std::vector<std::shared_ptr<const Process>>;

  Pipeline() = default;
  explicit Pipeline(Steps steps) : steps_(std::move(steps)) {}

  /// Any process is a pipeline of one step.
  template <class Only>
  requires(!std::same_as<Only, Pipeline> && std::derived_from<Only, Process>) Pipeline(Only only)
      : steps_{std::make_shared<const Only>(std::move(only))} {}

  /// Reads ndcl's own steps from text such as "mean size=3"; see `Registry::parse`.
  static Pipeline parse(std::string_view text);

  Pipeline& append(Pipeline next);
  [[nodiscard]] const Steps& steps() const { return steps_; }

  [[nodiscard]] std::string text() const override;
  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;
  [[nodiscard]] Geometry geometry(const ArraySpec& input, Geometry geometry) const override;

 private:
  [[nodiscard]] XData run_on_kspace(const CLapp& app, const KData& input,
                                    const Monitor& monitor) const override;
  void build(PlanBuilder& builder) const override;

  Steps steps_;
};

template <std::derived_from<Process> First, std::derived_from<Process> Second>
Pipeline operator|(First first, Second second) {
  return Pipeline(std::move(first)).append(std::move(second));
}

}  // namespace ndcl
