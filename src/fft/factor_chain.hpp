#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "process/planner.hpp"

namespace ndcl::detail {

/// Products and quotients that lead from one array to another, such as from a spectrum to the
/// filtered one. They commute with a transform along any axis on which no factor varies.
class FactorChain {
 public:
  /// Goes back from `end` to a term that `is_start`, through values that have no other use.
  static std::optional<FactorChain> behind(const Planner& planner, const fusion::Value& end,
                                           const std::function<bool(fusion::TermId)>& is_start);

  [[nodiscard]] fusion::TermId start() const { return start_; }
  [[nodiscard]] bool varies_along(const Planner& planner, const Shape& shape,
                                  std::size_t axis) const;
  /// The same factors, for another array of that shape.
  [[nodiscard]] fusion::Value applied_to(Planner& planner, fusion::Value value) const;

 private:
  struct Link {
    fusion::TermId product;
    /// Which of its two inputs is the factor.
    std::size_t factor;
  };

  fusion::TermId start_ = 0;
  std::vector<Link> links_;
};

}  // namespace ndcl::detail
