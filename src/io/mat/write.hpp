#pragma once

#include <string>
#include <vector>

#include "io/blank.hpp"
#include "ndcl/io/files.hpp"

namespace ndcl {

/// A variable without its values.
struct NamedSpec {
  std::string name;
  ArraySpec spec;

  /// At least two, as MATLAB has them.
  [[nodiscard]] std::vector<std::size_t> lengths() const;
};

struct NamedValues {
  std::string name;
  Values values;

  [[nodiscard]] NamedSpec declared() const { return {name, values.spec}; }
};

void save_mat(const std::filesystem::path& path, const std::vector<NamedValues>& variables,
              Replacing replacing, const SaveOptions& options);

/// The same for one variable that is neither compressed nor empty.
Blank begin_mat(const std::filesystem::path& path, const NamedSpec& variable, Replacing replacing,
                MatVersion version);

/// Throws FileError if either would refuse to keep the file's other variables.
void check_mat_keepable(const std::filesystem::path& path, const std::string& name,
                        Replacing replacing, MatVersion version);

/// Whether MATLAB could read it from a v5 file.
bool fits_v5(const ArraySpec& spec);
void append_v5(OutputFile& file, const NamedValues& variable, bool compress);
Room leave_room_v5(OutputFile& file, const NamedSpec& variable);

/// Replace or add variables in a v7.3 file, or make one with room for its header if the file is
/// empty.
void append_v7_3(OutputFile& output, const std::vector<NamedValues>& variables, bool compress);
Room leave_room_v7_3(OutputFile& output, const NamedSpec& variable);

}  // namespace ndcl
