// Chooses a MAT file's version, and keeps the variables that it already has.

#include <fmt/format.h>

#include <algorithm>

#include "io/input_file.hpp"
#include "io/location.hpp"
#include "io/mat/tree.hpp"
#include "io/mat/write.hpp"
#include "ndcl/core/error.hpp"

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

/// The file that is saved into.
class OldMat {
 public:
  OldMat(const fs::path& path, const fs::path& old, const Variables& variables, Replacing replacing)
      : path_(path), variables_(variables), replacing_(replacing), tree_(open(old)) {
    for (const MatNode& root : tree_.roots()) {
      if (replacing != Replacing::array || !is_replaced(root) || root.info.dtype) continue;
      refuse_loss(
          path,
          fmt::format("its variable {} is no numeric array ({})", root.info.name, root.info.kind),
          replacing);
    }
  }

  [[nodiscard]] Version version() const { return tree_.container().version; }

  [[nodiscard]] bool has_others() const {
    return tree_.is_partial() || !std::ranges::all_of(tree_.roots(), [&](const MatNode& root) {
             return is_replaced(root);
           });
  }

  void check_keepable(MatVersion wanted) const {
    const MatContainer& container = tree_.container();
    const bool is_v5 = version() == Version::v5;
    if (version() == Version::v4) refuse("it is a v4 file");
    if (is_v5 && container.order != std::endian::native) refuse("it has another byte order");
    if (container.has_subsystem) refuse("it holds objects or function handles");
    if (tree_.is_partial()) refuse("part of it is damaged or of a kind that ndcl cannot read");
    if (wanted == (is_v5 ? MatVersion::v7_3 : MatVersion::v5))
      refuse("it has another MAT version than was asked for");
    if (is_v5 && !std::ranges::all_of(variables_, fits_v5, &NamedSpec::spec))
      refuse("it is a v5 file and the array needs v7.3");
  }

  /// Copies bytes, so that it keeps what ndcl cannot read. A v5 file loses
  /// the variables that are to be replaced.
  void copy_others(MatVersion wanted, OutputFile& to) const {
    check_keepable(wanted);
    const MatContainer& container = tree_.container();
    const InputFile& from = *container.file;
    to.append(from, 0, version() == Version::v5 ? MatContainer::header_bytes : from.size());
    for (std::size_t i = 0; i < container.variables.size(); ++i) {
      if (!is_replaced(tree_.roots().at(i)))
        to.append(from, container.variables[i].offset, container.variables[i].bytes);
    }
  }

 private:
  MatTree open(const fs::path& old) {
    try {
      return {old, scope_};
    } catch (const FileError&) {
      refuse("it is damaged, or is not a MAT file");
    }
  }

  [[nodiscard]] bool is_replaced(const MatNode& root) const {
    return std::ranges::count(variables_, root.info.name, &NamedSpec::name) > 0;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    refuse_loss(path_, fmt::format("its other variables cannot be kept, since {}", cause),
                replacing_);
  }

  const fs::path& path_;
  const Variables& variables_;
  Replacing replacing_;
  Hdf5Scope scope_;
  MatTree tree_;
};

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

/// Writes all but the variables of a v5 file, and says whether it is one.
bool start_file(OutputFile& file, const fs::path& path, const Variables& variables,
                Replacing replacing, MatVersion wanted, const std::function<void()>& write_hdf5) {
  bool is_v5 = chooses_v5(path, variables, wanted);
  if (replacing != Replacing::file) file.begin_update();
  bool adds = false;
  if (const fs::path before = file.temporary().predecessor();
      replacing != Replacing::file && fs::exists(before) && !fs::is_empty(before)) {
    const OldMat old(path, before, variables, replacing);
    adds = old.has_others();
    if (adds) old.copy_others(wanted, file);
    if (old.version() == Version::v7_3 && wanted != MatVersion::v5) is_v5 = false;
  }
  if (!is_v5) write_hdf5();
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

void check_mat_keepable(const fs::path& path, const std::string& name, Replacing replacing,
                        MatVersion version) {
  const Variables variables{{name, {}}};
  if (const OldMat old(path, path, variables, replacing); old.has_others())
    old.check_keepable(version);
}

void save_mat(const fs::path& path, const std::vector<NamedValues>& variables, Replacing replacing,
              const SaveOptions& options) {
  Variables declared(variables.size());
  std::ranges::transform(variables, declared.begin(), &NamedValues::declared);
  OutputFile file(path);
  const auto write_hdf5 = [&] { append_v7_3(file, variables, options.compress); };
  if (start_file(file, path, declared, replacing, options.mat_version, write_hdf5)) {
    for (const NamedValues& variable : variables) append_v5(file, variable, options.compress);
  }
  file.commit();
}

Blank begin_mat(const fs::path& path, const NamedSpec& variable, Replacing replacing,
                MatVersion version) {
  Blank blank{std::make_unique<OutputFile>(path)};
  const auto write_hdf5 = [&] { blank.room = leave_room_v7_3(*blank.file, variable); };
  if (start_file(*blank.file, path, {variable}, replacing, version, write_hdf5)) {
    blank.room = leave_room_v5(*blank.file, variable);
  } else {
    blank.file->reserve_at(blank.room.offset, variable.spec.bytes());
  }
  return blank;
}

}  // namespace ndcl
