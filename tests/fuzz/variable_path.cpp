#include "io/mat/variable_path.hpp"

#include "fuzz/target.hpp"

void ndcl::test::fuzz(std::string_view text) {
  require(is_variable_name(variable_name_for(text)));
  require(parse_variable_path(text).at(0).kind == PathStep::Kind::field);
}
