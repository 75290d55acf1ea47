#pragma once

#include "ndcl/process/process.hpp"

namespace ndcl::cli {

/// Says on stderr if the axes seem misnamed or the origin misplaced, since either gives a wrong
/// image and no error.
void note_odd_kspace(const KData& kspace, const Process& method, bool has_samples);

}  // namespace ndcl::cli
