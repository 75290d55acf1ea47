#include "fuzz/target.hpp"
#include "io/plain/text_headers.hpp"

void ndcl::test::fuzz(std::string_view text) {
  const Shape shape = parse_cfl_header(text);
  require(parse_cfl_header(format_cfl_header(shape)) == shape);
}
