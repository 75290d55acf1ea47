#pragma once

#include <string>
#include <vector>

#include "io/arrangement.hpp"
#include "io/output_file.hpp"
#include "ndcl/io/files.hpp"

// matio is not used for writing: it needs a second copy of a complex array, and does not notice a
// failed write to a v5 file.

namespace ndcl {

struct NamedValues {
  std::string name;
  Values values;

  /// At least two, as MATLAB has them.
  [[nodiscard]] std::vector<std::size_t> lengths() const;
};

/// With `keep_others`, an existing file's other variables stay as they are.
void save_mat(const std::filesystem::path& path, const std::vector<NamedValues>& variables,
              bool keep_others, const SaveOptions& options);

/// Whether MATLAB could read it from a v5 file.
bool fits_v5(const ArraySpec& spec);
void append_v5(OutputFile& file, const NamedValues& variable, bool compress);

/// Replaces or adds the variables in a v7.3 file, or makes one with room for its header if the file
/// is empty. Hold a MatioScope. Says whether it could.
bool write_v7_3(const std::filesystem::path& path, const std::vector<NamedValues>& variables,
                bool compress);

}  // namespace ndcl
