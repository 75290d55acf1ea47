#pragma once

#include <optional>
#include <random>
#include <vector>

#include "sandbox/tuning/variant_space.hpp"

namespace ndcl::detail {

/// Chooses the variants to try by Bayesian optimisation. A Gaussian process models the ranks of
/// their times, as one slow variant would otherwise drown the differences among the fast.
class GuidedSearch {
 public:
  GuidedSearch(const VariantSpace& space, std::uint32_t seed);

  /// The most promising of those not yet begun, which it begins. Several may be under way.
  std::optional<std::size_t> next();
  void begin(std::size_t variant);
  /// Infinity if it is rejected.
  void record(std::size_t variant, double seconds);

 private:
  struct Trial {
    std::size_t variant;
    std::optional<double> seconds{};
  };

  /// How alike each variant is to that one, from 0 to 1.
  [[nodiscard]] std::vector<float> likeness_to(std::size_t variant) const;
  void add_to_model(std::size_t variant);
  [[nodiscard]] std::vector<float> scores() const;
  [[nodiscard]] double misfit(const std::vector<float>& scores) const;
  void refit();
  [[nodiscard]] std::vector<float> predicted_scores() const;

  const VariantSpace& space_;
  std::mt19937 random_;
  /// For each name, how far apart each two of its values are, and how much that counts.
  std::vector<std::vector<float>> distances_;
  std::vector<float> weights_;
  std::size_t next_refit_;
  std::vector<bool> is_begun_;
  std::size_t begun_ = 0;
  /// Those of the model. Each has a column of the covariance's Cholesky factor, for all variants.
  std::vector<Trial> trials_;
  std::vector<std::vector<float>> factor_;
  std::vector<float> pivots_;
  std::vector<float> variance_;
};

}  // namespace ndcl::detail
