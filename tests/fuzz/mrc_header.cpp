#include <algorithm>

#include "fuzz/target.hpp"
#include "io/mrc/header.hpp"

void ndcl::test::fuzz(std::string_view text) {
  std::string bytes(text);
  bytes.resize(std::max(bytes.size(), sizeof(MrcHeader)));
  const MrcLayout layout = parse_mrc_header(
      [&](std::size_t offset, std::size_t count) { return bytes.substr(offset, count); }, false);
  require(layout.spec.shape.count() > 0 && layout.offset >= sizeof(MrcHeader));
  for (const double spacing : layout.geometry.spacing) require(spacing >= 0);
}
