// Chooses a MAT file's version, and keeps the variables that it already has.

#include <fmt/format.h>

#include <algorithm>

#include "io/hdf5.hpp"
#include "io/input_file.hpp"
#include "io/mat/tree.hpp"
#include "io/mat/write.hpp"

namespace ndcl {
namespace fs = std::filesystem;
namespace {

using Version = MatContainer::Version;
using Variables = std::vector<NamedSpec>;

std::string header_of(bool is_v5) {
  std::string header =
      fmt::format("MATLAB {:109}", is_v5 ? "5.0 MAT-file, created by ndcl"
                                         : "7.3 MAT-file, created by ndcl, HDF5 schema 1.00 .");
  // No offset of objects' state, and then the version in little-endian order.
  header.resize(MatContainer::header_bytes - 3);
  return header + (is_v5 ? "\1IM" : "\2IM");
}

/// Copies the old file's bytes, since going through matio would lose what it cannot represent. A
/// v5 file loses the variables that are to be replaced. Says whether it is one.
bool copy_others(const fs::path& path, const fs::path& old_path, const Variables& variables,
                 MatVersion wanted, OutputFile& to) {
  MatioScope scope;
  const MatTree old(old_path, scope);
  const MatContainer& container = old.container();
  const bool is_v5 = container.version == Version::v5;
  const auto refuse_if = [&](bool condition, std::string_view cause) {
    if (!condition) return;
    refuse_write(
        path,
        fmt::format("its other variables cannot be kept, since {}; save to a new file", cause));
  };
  refuse_if(container.version == Version::v4, "it is a v4 file");
  refuse_if(is_v5 && container.order != std::endian::native, "it has another byte order");
  refuse_if(container.has_subsystem, "it holds objects or function handles");
  refuse_if(old.is_partial(), "part of it is damaged or of a kind that ndcl cannot read");
  refuse_if(wanted == (is_v5 ? MatVersion::v7_3 : MatVersion::v5),
            "it has another MAT version than was asked for");
  for (const NamedSpec& variable : variables)
    refuse_if(is_v5 && !fits_v5(variable.spec), "it is a v5 file and the array needs v7.3");

  const InputFile& from = *container.file;
  to.append(from, 0, is_v5 ? MatContainer::header_bytes : from.size());
  for (std::size_t i = 0; i < container.variables.size(); ++i) {
    if (std::ranges::count(variables, old.roots().at(i).info.name, &NamedSpec::name) == 0)
      to.append(from, container.variables[i].offset, container.variables[i].bytes);
  }
  return is_v5;
}

bool chooses_v5(const fs::path& path, const Variables& variables, MatVersion wanted) {
  for (const auto& [name, spec] : variables) {
    if (fits_v5(spec)) continue;
    if (wanted != MatVersion::v5) return false;
    refuse_write(path,
                 fmt::format("MAT v5 holds less than 2 GiB in a variable, and '{}' is {}; use v7.3",
                             name, to_string(spec)));
  }
  return wanted != MatVersion::v7_3;
}

void add_v7_3(OutputFile& file, const Variables& variables,
              const std::function<bool(const fs::path&)>& write) {
  std::size_t bytes = 0;
  for (const auto& [name, spec] : variables) bytes += spec.bytes() + 1024;
  hdf5::write_into(file, bytes, write);
}

/// Writes all but the variables of a v5 file, and says whether it is one.
bool start_file(OutputFile& file, const fs::path& path, const Variables& variables,
                bool keep_others, MatVersion wanted,
                const std::function<bool(const fs::path&)>& write_hdf5) {
  bool is_v5 = chooses_v5(path, variables, wanted);
  if (keep_others) file.begin_update();
  const fs::path old = file.temporary().predecessor();
  const bool adds = keep_others && fs::exists(old) && !fs::is_empty(old);
  if (adds) is_v5 = copy_others(path, old, variables, wanted, file);
  if (!is_v5) add_v7_3(file, variables, write_hdf5);
  if (!adds) file.append(bytes_of(header_of(is_v5)));
  return is_v5;
}

}  // namespace

std::vector<std::size_t> NamedSpec::lengths() const {
  const Shape& shape = spec.shape;
  std::vector<std::size_t> list(shape.begin(), shape.end());
  list.resize(std::max<std::size_t>(2, shape.significant_rank()), 1);
  return list;
}

void save_mat(const fs::path& path, const std::vector<NamedValues>& variables, bool keep_others,
              const SaveOptions& options) {
  Variables declared(variables.size());
  std::ranges::transform(variables, declared.begin(), &NamedValues::declared);
  const auto write_hdf5 = [&](const fs::path& temporary) {
    return write_v7_3(temporary, variables, options.compress);
  };
  OutputFile file(path);
  if (start_file(file, path, declared, keep_others, options.mat_version, write_hdf5)) {
    for (const NamedValues& variable : variables) append_v5(file, variable, options.compress);
  }
  file.commit();
}

Blank begin_mat(const fs::path& path, const NamedSpec& variable, bool keep_others,
                MatVersion version) {
  Blank blank{std::make_unique<OutputFile>(path)};
  const auto write_hdf5 = [&](const fs::path& temporary) {
    return leave_room_v7_3(temporary, variable, blank.room);
  };
  if (start_file(*blank.file, path, {variable}, keep_others, version, write_hdf5))
    blank.room = leave_room_v5(*blank.file, variable);
  return blank;
}

}  // namespace ndcl
