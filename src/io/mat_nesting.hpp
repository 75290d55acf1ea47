#pragma once

#include "io/input_file.hpp"
#include "io/mat_container.hpp"

namespace ndcl {

/// Refuses a v5 variable that nests deeply enough to overflow the stack of matio, which recurses.
void limit_nesting(const InputFile& file, const MatContainer::Variable& variable,
                   std::endian order);

}  // namespace ndcl
