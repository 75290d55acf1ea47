#include "sandbox/tuning/search.hpp"

#include <algorithm>

#include "ndcl/core/error.hpp"

namespace ndcl::detail {

std::string describe_variant(const VariantValues& values) {
  std::string words;
  for (const auto& [name, value] : values)
    words.append(words.empty() ? "" : " ").append(name).append("=").append(value);
  return words;
}

Search::Search(double budget_seconds, TuneProgress progress)
    : budget_seconds_(budget_seconds), progress_(std::move(progress)) {}

bool Search::is_spent() const {
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
  return has_begun_ && spent.count() > budget_seconds_;
}

std::vector<Variant> Search::rank(const std::vector<VariantValues>& candidates,
                                  const Trial& trial) {
  std::vector<Variant> variants;
  for (const VariantValues& values : candidates) {
    if (is_spent()) break;
    has_begun_ = true;
    Variant& variant = variants.emplace_back(Variant{values});
    try {
      variant.timing = trial(values);
    } catch (const FileError&) {
      throw;
    } catch (const Error& error) {
      variant.rejection = error.what();
    }
    if (progress_) progress_({variants.size(), candidates.size()}, variant);
  }
  return ranked(std::move(variants));
}

std::vector<Variant> ranked(std::vector<Variant> variants) {
  std::ranges::stable_sort(variants, {}, [](const Variant& variant) {
    return variant.timing ? variant.timing->seconds : std::numeric_limits<double>::infinity();
  });
  for (std::size_t i = 0, leader = 0; i < variants.size() && variants[i].timing; ++i) {
    if (differ(variants[leader].timing.value(), variants[i].timing.value())) leader = i;
    variants[i].rank = leader + 1;
  }
  return variants;
}

}  // namespace ndcl::detail

std::string ndcl::to_string(const Variant& variant) {
  return detail::describe_variant(variant.values);
}
