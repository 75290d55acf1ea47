#include "sandbox/tuning/guided_search.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>

namespace ndcl::detail {
namespace {

// These were chosen on six of the spaces that docs/performance.md lists.
constexpr float distance_of_any_change = 0.1F;
constexpr float distance_across_the_range = 0.4F;
constexpr float distance_per_factor_of_two = 0.05F;
constexpr float distance_of_odd_factors = 0.1F;
constexpr float noise = 0.02F;
/// How many standard deviations a variant is hoped to be better than predicted.
constexpr float boldness = 4;
constexpr std::size_t random_trials = 4;
constexpr std::size_t first_refit = 12;

constexpr std::size_t most_modelled = 400;
constexpr std::size_t most_model_values = std::size_t{64} << 20;

Eigen::Map<Eigen::ArrayXf> as_array(std::vector<float>& values) {
  return {values.data(), static_cast<Eigen::Index>(values.size())};
}

Eigen::Map<const Eigen::ArrayXf> as_array(const std::vector<float>& values) {
  return {values.data(), static_cast<Eigen::Index>(values.size())};
}

/// Those of "16" or of "32x8"; none for any other text.
std::vector<std::uint64_t> numbers_in(const std::string& value) {
  std::vector<std::uint64_t> numbers;
  for (const char* at = value.data(); at < value.data() + value.size(); ++at) {
    const auto [end, error] =
        std::from_chars(at, value.data() + value.size(), numbers.emplace_back());
    if (error != std::errc() || (*end != '\0' && *end != 'x' && *end != ',')) return {};
    at = end;
  }
  return numbers;
}

/// Hardware treats numbers alike that are near in size, and that the same powers of two divide.
std::vector<float> distances_of(const std::vector<std::string>& values) {
  std::vector<std::vector<std::uint64_t>> numbers;
  std::ranges::transform(values, std::back_inserter(numbers), numbers_in);
  const auto size = [](std::uint64_t number) {
    return std::log2(std::max(static_cast<float>(number), 0.5F));
  };
  const auto twos = [](std::uint64_t number) { return number == 0 ? 0 : std::countr_zero(number); };
  float least = HUGE_VALF;
  float most = -HUGE_VALF;
  for (const auto& own : numbers) {
    for (const std::uint64_t number : own)
      std::tie(least, most) =
          std::pair(std::min(least, size(number)), std::max(most, size(number)));
  }
  std::vector<float> distances;
  for (const auto& a : numbers) {
    for (const auto& b : numbers) {
      float distance = &a == &b ? 0
                                : distance_of_any_change +
                                      (a.empty() || b.empty() ? distance_across_the_range : 0);
      for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
        distance +=
            distance_across_the_range * std::abs(size(a[i]) - size(b[i])) /
                std::max(most - least, 1.0F) +
            distance_per_factor_of_two * static_cast<float>(std::abs(twos(a[i]) - twos(b[i]))) +
            ((a[i] >> twos(a[i]) > 1) != (b[i] >> twos(b[i]) > 1) ? distance_of_odd_factors : 0);
      }
      distances.push_back(distance);
    }
  }
  return distances;
}

}  // namespace

GuidedSearch::GuidedSearch(const VariantSpace& space, std::uint32_t seed)
    : space_(space),
      random_(seed),
      weights_(space.values.size(), 1),
      next_refit_(first_refit),
      is_begun_(space.size),
      variance_(space.size, 1) {
  std::ranges::transform(space.values, std::back_inserter(distances_), distances_of);
}

std::vector<float> GuidedSearch::likeness_to(std::size_t variant) const {
  std::vector<float> likeness(space_.size, 1);
  for (std::size_t name = 0; name < distances_.size(); ++name) {
    const std::vector<std::uint16_t>& choices = space_.choices[name];
    std::vector<float> row(space_.values[name].size());
    for (std::size_t i = 0; i < row.size(); ++i)
      row[i] = std::exp(-weights_[name] * distances_[name][choices[variant] * row.size() + i]);
    for (std::size_t other = 0; other < space_.size && row.size() > 1; ++other)
      likeness[other] *= row[choices[other]];
  }
  return likeness;
}

void GuidedSearch::add_to_model(std::size_t variant) {
  std::vector<float> column = likeness_to(variant);
  for (const std::vector<float>& earlier : factor_)
    as_array(column) -= earlier[variant] * as_array(earlier);
  const float pivot = std::sqrt(std::max(column[variant], 0.0F) + noise);
  as_array(column) /= pivot;
  as_array(variance_) -= as_array(column).square();
  pivots_.push_back(pivot);
  factor_.push_back(std::move(column));
}

/// The negative logarithm of the weights' posterior.
double GuidedSearch::misfit(const std::vector<float>& scores) const {
  const auto count = static_cast<Eigen::Index>(scores.size());
  Eigen::MatrixXf covariance = Eigen::MatrixXf::Zero(count, count);
  double misfit = 0;
  for (std::size_t name = 0; name < distances_.size(); ++name) {
    const std::vector<std::uint16_t>& choices = space_.choices[name];
    for (Eigen::Index i = 0; i < count; ++i) {
      const float* const row =
          &distances_[name][choices[trials_[i].variant] * space_.values[name].size()];
      for (Eigen::Index j = i; j < count; ++j)
        covariance(j, i) -= weights_[name] * row[choices[trials_[j].variant]];
    }
    misfit += std::pow(std::log(weights_[name]), 2) / 2;
  }
  covariance = covariance.array().exp();
  covariance.diagonal().array() += noise;
  const Eigen::LLT<Eigen::MatrixXf> factor(covariance);
  const double squares =
      factor.matrixL().solve(Eigen::Map<const Eigen::VectorXf>(scores.data(), count)).squaredNorm();
  return misfit + static_cast<double>(count) * std::log(squares + 1e-6) / 2 +
         factor.matrixLLT().diagonal().array().log().sum();
}

/// Learns how much each name matters. A full model keeps its faster half.
void GuidedSearch::refit() {
  std::ranges::stable_sort(
      trials_, {}, [](const Trial& trial) { return std::pair(!trial.seconds, trial.seconds); });
  const std::vector<float> known = scores();
  double least = known.empty() ? 0 : misfit(known);
  for (std::size_t name = 0; name < weights_.size() && !known.empty(); ++name) {
    for (const float factor : {2.0F, 0.5F}) {
      for (int step = 0; step < 2 && space_.values[name].size() > 1; ++step) {
        weights_[name] *= factor;
        const double own = misfit(known);
        if (own >= least) {
          weights_[name] /= factor;
          break;
        }
        least = own;
      }
    }
  }
  const std::size_t room = std::min(most_modelled, most_model_values / space_.size);
  if (trials_.size() >= room) trials_.resize(room / 2);
  next_refit_ = std::min(room, trials_.size() + trials_.size() / 3);
  factor_.clear();
  pivots_.clear();
  std::ranges::fill(variance_, 1);
  for (const Trial& trial : trials_) add_to_model(trial.variant);
}

void GuidedSearch::begin(std::size_t variant) {
  if (is_begun_[variant]) return;
  is_begun_[variant] = true;
  ++begun_;
  if (trials_.size() >= next_refit_) refit();
  trials_.push_back({variant});
  add_to_model(variant);
}

void GuidedSearch::record(std::size_t variant, double seconds) {
  begin(variant);
  const auto trial = std::ranges::find(trials_, variant, &Trial::variant);
  if (trial != trials_.end()) trial->seconds = seconds;
}

/// For each trial that is over, by its rank. The fast ones lie furthest apart.
std::vector<float> GuidedSearch::scores() const {
  std::vector<double> times;
  for (const Trial& trial : trials_) {
    if (trial.seconds) times.push_back(*trial.seconds);
  }
  std::vector<double> sorted = times;
  std::ranges::sort(sorted);
  std::vector<float> scores;
  for (const double seconds : times) {
    const auto first = std::ranges::lower_bound(sorted, seconds);
    const auto last = std::ranges::upper_bound(sorted, seconds);
    const auto share = static_cast<float>((first - sorted.begin()) + (last - sorted.begin())) /
                       static_cast<float>(2 * times.size());
    // The mean of an exponential and a uniform variable, each with the mean 0 and the variance 1.
    scores.push_back((-std::log(share) - 1 + 3.4F * (0.5F - share)) / 2);
  }
  return scores;
}

// A variant that is under way is taken to turn out as predicted.
std::vector<float> GuidedSearch::predicted_scores() const {
  const std::vector<float> known = scores();
  std::vector<float> predicted(space_.size);
  for (std::size_t i = 0, over = 0; i < trials_.size(); ++i) {
    if (trials_[i].seconds)
      as_array(predicted) +=
          (known[over++] - predicted[trials_[i].variant]) / pivots_[i] * as_array(factor_[i]);
  }
  return predicted;
}

std::optional<std::size_t> GuidedSearch::next() {
  if (begun_ == space_.size) return std::nullopt;
  std::vector<float> promise(space_.size);
  if (begun_ >= random_trials) {
    promise = predicted_scores();
    as_array(promise) += boldness * as_array(variance_).max(0).sqrt();
  }
  // Of equals, the first from a random place.
  const std::size_t start = begun_ == 0 ? 0 : random_() % space_.size;
  std::optional<std::size_t> best;
  for (std::size_t i = 0, variant = start; i < space_.size;
       ++i, variant = variant + 1 == space_.size ? 0 : variant + 1) {
    if (!is_begun_[variant] && (!best || promise[variant] > promise[*best])) best = variant;
  }
  begin(best.value());
  return best;
}

}  // namespace ndcl::detail
