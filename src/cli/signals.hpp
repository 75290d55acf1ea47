#pragma once

namespace ndcl::cli {

/// Makes Ctrl-C, a hang-up and a plain kill remove unfinished files before they end the process.
/// Call it before any other thread starts.
void handle_signals();

}  // namespace ndcl::cli
