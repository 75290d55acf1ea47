#include "ndcl/core/handle.hpp"

#include "ndcl/core/error.hpp"

namespace ndcl::detail {

void refuse_moved_from() {
  throw UsageError("this object has been moved from; use the one that it was moved to");
}

}  // namespace ndcl::detail
