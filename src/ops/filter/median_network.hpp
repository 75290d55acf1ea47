#pragma once

#include <cstddef>
#include <string>

namespace ndcl {

/// OpenCL C, on one line, that sets results[r] for each of `rows` rows to the value of a rank among
/// TAP(plane, tap) over `depth` planes from plane r on, and their `taps` taps. See
/// kernels/ops/filter/median_network.cl.
std::string median_network(std::size_t taps, std::size_t depth, std::size_t rows, std::size_t rank);

}  // namespace ndcl
