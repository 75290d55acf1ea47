// What ndcl::core has in place of the module io.

#include <fmt/format.h>

#include "ndcl/core/error.hpp"
#include "process/operand_file.hpp"

namespace ndcl {

XData detail::load_operand(const std::string& location) {
  throw UsageError(fmt::format(
      "ndcl::core reads no files; give '{}' as an array, or link ndcl::ndcl", location));
}

}  // namespace ndcl
