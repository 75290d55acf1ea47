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
  Pipeline() = default;

  /// Reads ndcl's own steps from text such as "mean size=3"; see `Registry::parse`.
  static Pipeline parse(std::string_view text);

  template <std::derived_from<Process> Next>
  Pipeline& append(Next next) {
    processes_.push_back(std::make_shared<const Next>(std::move(next)));
    return *this;
  }

  [[nodiscard]] std::string text() const override;
  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;
  [[nodiscard]] Geometry geometry(const ArraySpec& input, Geometry geometry) const override;

 private:
  [[nodiscard]] XData run_on_kspace(const CLapp& app, const KData& input,
                                    const Monitor& monitor) const override;
  void build(PlanBuilder& builder) const override;

  std::vector<std::shared_ptr<const Process>> processes_;
};

template <std::derived_from<Process> First, std::derived_from<Process> Second>
Pipeline operator|(First first, Second second) {
  return Pipeline().append(std::move(first)).append(std::move(second));
}

}  // namespace ndcl
