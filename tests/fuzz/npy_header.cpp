#include "fuzz/target.hpp"
#include "io/plain/text_headers.hpp"

void ndcl::test::fuzz(std::string_view text) {
  const ArraySpec spec = parse_npy_header(text).spec;
  require(parse_npy_header(format_npy_header(spec)).spec == spec);
}
