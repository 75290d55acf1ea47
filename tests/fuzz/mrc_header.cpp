#include "fuzz/target.hpp"
#include "io/mrc/header.hpp"

void ndcl::test::fuzz(std::string_view text) {
  std::string bytes(text);
  bytes.resize(sizeof(MrcHeader));
  const MrcLayout layout = parse_mrc_header(bytes);
  require(layout.spec.shape.count() > 0 && layout.offset >= sizeof(MrcHeader));
  for (const double spacing : layout.geometry.spacing) require(spacing > 0);
}
