#pragma once

#include <optional>

#include "json.hpp"
#include "ndcl/sandbox/tuner.hpp"

namespace ndcl::cli {

/// With the change since an earlier report, if there is one.
void print_report(const KernelReport& report, const KernelReport* earlier);
Json to_json(const KernelReport& report);

void print_ranking(const KernelTuning& tuning);
Json to_json(const KernelTuning& tuning);

/// Shows each variant as it is tried, if stderr is a terminal.
TuneProgress tuning_progress();

}  // namespace ndcl::cli
