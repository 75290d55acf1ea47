#pragma once

#include "command.hpp"
#include "ndcl/io/files.hpp"

namespace ndcl::cli {

inline Option spacing_option() {
  return {
      "--spacing", Option::optional,
      "The distance between neighbours on each axis, in mm and s as in 3,3,3.5,2, or with units"};
}

/// Adds --axes and --spacing.
std::vector<Option> with_label_options(std::vector<Option> options);
LoadOptions label_options(const Arguments& arguments);

/// Adds --shape, --dtype and --offset.
std::vector<Option> with_raw_options(std::vector<Option> options);

/// Adds both kinds.
std::vector<Option> with_load_options(std::vector<Option> options);

/// The raw ones apply to those of the inputs that are raw. Throws UsageError if none is.
LoadOptions load_options(const Arguments& arguments, const std::vector<std::string>& inputs);

/// Adds --compress, --mat-version, --mat-layout, and those of Overwriting.
std::vector<Option> with_save_options(std::vector<Option> options);
SaveOptions save_options(const Arguments& arguments);

}  // namespace ndcl::cli
