#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sandbox/tuning/search.hpp"

namespace ndcl::detail {

/// The combinations of values that may be tried.
struct VariantSpace {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> values;
  /// For each name, the place among its values that each variant has.
  std::vector<std::vector<std::uint16_t>> choices;
  std::size_t size = 0;

  [[nodiscard]] VariantValues at(std::size_t variant) const;
};

/// Those that meet the constraints, with the first values first. Throws UsageError.
VariantSpace space_of(const KernelCall& call, const KernelTuneOptions& tuning);

KernelCall with_values(KernelCall call, const VariantValues& values);

}  // namespace ndcl::detail
