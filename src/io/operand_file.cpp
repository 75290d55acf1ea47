#include "process/operand_file.hpp"

#include "ndcl/io/files.hpp"

namespace ndcl {

XData detail::load_operand(const std::string& location) {
  return load(location);
}

}  // namespace ndcl
