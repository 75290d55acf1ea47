#include "fuzz/target.hpp"
#include "ndcl/process/registry.hpp"

void ndcl::test::fuzz(std::string_view text) {
  static const Registry registry = Registry::builtin();
  const Pipeline pipeline = registry.parse(text);
  require(registry.parse(pipeline.text()).text() == pipeline.text());
  static_cast<void>(pipeline.output({{5, 1, 4}, DType::int16}));
}
