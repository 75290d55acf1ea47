#pragma once

// Release 0.1 has this path.
#include "ndcl/slabs/mpi_team.hpp"
