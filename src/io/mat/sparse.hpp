#pragma once

#include <complex>
#include <span>
#include <vector>

#include "ndcl/io/files.hpp"

namespace ndcl {

/// The largest array that is made from a file which does not store its zeros.
constexpr std::size_t max_unstored_bytes = std::size_t{4} << 30;

/// Marks a numeric array as sparse, and as unreadable if it would be too large when dense.
VariableInfo as_sparse(VariableInfo dense);

struct SparseColumns {
  /// Where each column starts in the two lists below, and where the last one ends.
  std::vector<std::size_t> starts;
  std::vector<std::size_t> rows;
  std::vector<std::complex<double>> values{};

  /// Writes the dense matrix. False if the lists do not fit each other or the shape.
  [[nodiscard]] bool expand(const ArraySpec& spec, std::span<std::byte> bytes) const;
};

}  // namespace ndcl
