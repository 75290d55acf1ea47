#include "io/array_file.hpp"

#include <fmt/format.h>

#include "data/axes.hpp"
#include "io/input_file.hpp"
#include "io/mat/reader.hpp"
#include "io/variable_choice.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

/// A shape or a header that has no meaning is the file's fault, and not the caller's.
template <class Read>
auto blaming_file(const std::filesystem::path& path, const Read& read) {
  try {
    return read();
  } catch (const UsageError& error) {
    refuse_read(path, error.what());
  }
}

}  // namespace

ArrayFile::ArrayFile(const std::filesystem::path& path, const LoadOptions& options)
    : path_(path), options_(options) {
  if (std::error_code absent; is_directory(path, absent)) {
    contents_ = blaming_file(path, [&] { return list_planes(path); });
    return;
  }
  check_readable(path);
  const Format* const format = format_of(path);
  if (is_raw(path, options)) {
    constexpr std::string_view advice = "a raw file needs its layout";
    if (!options.raw) {
      refuse_foreign(path);
      refuse_read(path,
                  format == nullptr ? fmt::format("{}; {}", unknown_format(), advice) : advice);
    }
    contents_ = Contents::only(path, open_raw(path, *options.raw));
  } else if (format->is_mat() && InputFile(path).text(0, 9) == "/NumWaves") {
    // FSL names its designs so.
    contents_ = blaming_file(path, [&] { return Contents::only(path, open_table(path)); });
  } else if (format->is_mat()) {
    mat_ = std::make_unique<MatReader>(path);
    layout_ = opencliper::recognise(*mat_);
  } else {
    contents_ = blaming_file(path, [&] { return format->list(path); });
  }
}

ArrayFile::~ArrayFile() = default;

FileInfo ArrayFile::list(const std::string& name) const {
  FileInfo info = list_all();
  const std::vector<VariableInfo> all = name.empty() ? std::vector<VariableInfo>() : info.variables;
  std::erase_if(info.variables, [&](const VariableInfo& variable) {
    const bool is_inside =
        variable.name.starts_with(name) &&
        variable.name.find_first_of(mat_ ? ".({" : "/", name.size()) == name.size();
    return !name.empty() && variable.name != name && !is_inside;
  });
  if (!name.empty() && info.variables.empty()) {
    if (mat_) refuse_variable(path_, fmt::format("it has no variable '{}'", name), all);
    const StoredArray stored = open_as_stored(name);
    info.variables = {
        {stored.name, stored.spec.shape, stored.spec.dtype, "numeric", stored.geometry}};
  }
  // Among several, the options are for the one that `open` would take.
  const bool has_labels = !options_.axes.empty() || !options_.spacing.empty();
  const StoredArray labelled = has_labels ? open(name) : StoredArray();
  for (VariableInfo& variable : info.variables) {
    if (has_labels && variable.name == labelled.name) variable.geometry = labelled.geometry;
  }
  return info;
}

FileInfo ArrayFile::list_all() const {
  if (!mat_) return contents_.info;
  FileInfo info{std::string(mat_->tree().container().format()), mat_->tree().list()};
  for (VariableInfo& variable : info.variables) {
    if (layout_ && is_laid_out(variable.name)) variable.geometry.axes = layout_->axes;
  }
  return info;
}

StoredArray ArrayFile::open(const std::string& name) const {
  StoredArray stored = open_as_stored(name);
  stored.geometry = relabelled(std::move(stored.geometry), stored.spec.shape, options_);
  return stored;
}

StoredArray ArrayFile::open_as_stored(const std::string& name) const {
  if (!mat_) return blaming_file(path_, [&] { return contents_.open(name); });
  if (!layout_ || !is_laid_out(name)) return mat_->open(name.empty() ? mat_->default_name() : name);
  StoredArray stored = mat_->open(layout_->name);
  stored.geometry.axes = layout_->axes;
  return stored;
}

KData ArrayFile::load_kdata(const std::string& name, const std::vector<Axis>& given) const {
  const std::vector<Axis>& axes = given.empty() ? options_.axes : given;
  if (axes.empty() && is_laid_out(name))
    return blaming_file(path_, [&] { return opencliper::read_kdata(*mat_, *layout_); });
  const StoredArray stored = open_as_stored(name);
  return stored.load_kdata(kspace_axes(stored.spec.shape, stored.geometry.axes, axes));
}

std::vector<std::string> ArrayFile::companions_of(const std::string& name) const {
  return is_laid_out(name) ? opencliper::companions_in(*mat_) : std::vector<std::string>();
}

}  // namespace ndcl
