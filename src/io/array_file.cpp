#include "io/array_file.hpp"

#include <fmt/format.h>

#include "data/axes.hpp"
#include "data/host_cast.hpp"
#include "io/mat_reader.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

/// A shape or a header that has no meaning is the file's fault, and not the caller's.
template <class Read>
auto blaming(const std::filesystem::path& path, const Read& read) {
  try {
    return read();
  } catch (const UsageError& error) {
    refuse_read(path, error.what());
  }
}

}  // namespace

ArrayFile::ArrayFile(const std::filesystem::path& path, const LoadOptions& options) : path_(path) {
  check_readable(path);
  const Format* const format = format_of(path);
  if (is_headerless(path)) {
    constexpr std::string_view advice =
        "a raw file needs its layout: --shape, --dtype and perhaps --offset";
    if (!options.raw)
      refuse_read(path,
                  format == nullptr ? fmt::format("{}; {}", unknown_format(), advice) : advice);
    only_array_ = open_raw(path, *options.raw);
  } else if (format->is_mat()) {
    mat_ = std::make_unique<MatReader>(path);
    layout_ = opencliper::recognise(*mat_);
  } else {
    only_array_ = blaming(path, [&] { return format->open(path); });
  }
}

ArrayFile::~ArrayFile() = default;

FileInfo ArrayFile::list() const {
  if (!mat_) {
    const auto& [shape, dtype] = only_array_.spec;
    return {only_array_.format, {{"", shape, dtype, "numeric", only_array_.geometry}}};
  }
  FileInfo info{std::string(mat_->tree().container().format()), mat_->tree().list()};
  for (VariableInfo& variable : info.variables) {
    if (layout_ && is_laid_out(variable.name)) variable.geometry.axes = layout_->axes;
  }
  return info;
}

StoredArray ArrayFile::open(const std::string& name) const {
  if (!mat_) {
    if (!name.empty()) refuse_read(path_, "it holds one array without a name; leave the name out");
    return only_array_;
  }
  if (!layout_ || !is_laid_out(name)) return mat_->open(name.empty() ? mat_->default_name() : name);
  StoredArray stored = mat_->open(layout_->name);
  stored.geometry.axes = layout_->axes;
  return stored;
}

KData ArrayFile::load_kdata(const std::string& name, const std::vector<Axis>& axes) const {
  if (axes.empty() && is_laid_out(name))
    return blaming(path_, [&] { return opencliper::read_kdata(*mat_, *layout_); });
  const StoredArray stored = open(name);
  std::vector<Axis> names = kspace_axes(stored.spec.shape, stored.geometry.axes, axes);
  return {as_complex(stored.load()), std::move(names)};
}

std::vector<std::string> ArrayFile::companions_of(const std::string& name) const {
  return is_laid_out(name) ? opencliper::companions_in(*mat_) : std::vector<std::string>();
}

}  // namespace ndcl
