#include "fuzz/target.hpp"
#include "io/tiff/descriptions.hpp"

void ndcl::test::fuzz(std::string_view text) {
  const Page page{.kind = {4, 6, 1, 8, SAMPLEFORMAT_UINT}, .description = std::string(text)};
  for (const std::optional<Layout>& layout : {parse_imagej(page, 1), parse_shaped(page)}) {
    if (!layout) continue;
    require(layout->count() % page.kind.count() == 0);
    for (const StoredAxis& axis : layout->axes) require(axis.length > 0 && axis.spacing >= 0);
  }
}
