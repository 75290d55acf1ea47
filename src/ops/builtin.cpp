#include "ndcl/ops/mean.hpp"
#include "ndcl/ops/registry.hpp"

namespace ndcl {

Registry Registry::builtin() {
  Registry registry;
  registry.add<Mean>();
  return registry;
}

Pipeline Pipeline::parse(std::string_view text) {
  return Registry::builtin().parse(text);
}

}  // namespace ndcl
