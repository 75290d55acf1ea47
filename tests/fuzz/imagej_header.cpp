#include "fuzz/target.hpp"
#include "io/tiff/imagej.hpp"

void ndcl::test::fuzz(std::string_view text) {
  const auto stack = parse_hyperstack(text);
  require(!stack || (stack->slices > 0 && stack->slice_spacing > 0 && stack->frame_interval > 0));
}
