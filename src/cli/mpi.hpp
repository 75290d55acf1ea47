#pragma once

#include "command.hpp"
#include "ndcl/core/team.hpp"

namespace ndcl::cli {

inline Option alone_option() {
  return {"--alone", Option::flag, "Under mpirun or srun, share nothing with the other ranks"};
}

/// The ranks that were launched with this process, if any. Throws unless all have the same job.
Team join_team(const Arguments& arguments);

/// At the end of the command. The second is for a failure, and ends the other ranks too.
void leave_team();
void abandon_team(int status);

}  // namespace ndcl::cli
