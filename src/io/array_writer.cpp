#include "ndcl/io/array_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "io/mat/opencliper.hpp"
#include "io/mat/variable_path.hpp"
#include "io/plain/table.hpp"
#include "io/reader_state.hpp"
#include "io/saving.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace {

bool is_same_path(const Location& a, const Location& b) {
  std::error_code absent;
  return equivalent(a.path, b.path, absent);
}

}  // namespace

ArrayWriter::ArrayWriter(const std::string& location, const SaveOptions& options)
    : location_(parse_location(location)), options_(options) {
  check_writable(location_, options_);
}

ArrayWriter::ArrayWriter(const std::string& location, const SaveOptions& options,
                         const ArrayReader& origin)
    : ArrayWriter(location, options) {
  origin_ = origin;
  if (!location_.name.empty() || !is_same_path(location_, origin.location())) return;
  location_.name = origin.location().name;
  check_writable(location_, options_);
}

void ArrayWriter::check(const Shape& shape) const {
  const std::string_view format = format_name(location_.path);
  if (text_ == nullptr && format != "CSV" && format != "TSV") return;
  const std::string cause = why_no_table(shape);
  if (text_ == nullptr && !cause.empty()) refuse_write(location_.path, cause);
  if (!cause.empty()) throw UsageError("cannot print the result: " + cause);
  if (text_ != nullptr && shape.count() > max_printed) {
    throw UsageError(fmt::format("cannot print a {} result: the most is {} values; give a file",
                                 to_string(shape), max_printed));
  }
}

bool ArrayWriter::keeps_companions(const Shape& shape) const {
  return origin_ && !detail::ReaderState::of(*origin_).companions.empty() &&
         options_.mat_layout == MatLayout::opencliper && shape == origin_->info().spec.shape;
}

bool ArrayWriter::drops_companions(const Shape& shape) const {
  return origin_ && !detail::ReaderState::of(*origin_).companions.empty() &&
         !is_same_path(location_, origin_->location()) && !keeps_companions(shape);
}

std::set<std::string> ArrayWriter::variables(const std::string& name, const Shape& shape) const {
  if (format_name(location_.path) != "MAT" && format_name(location_.path) != "HDF5") return {};
  if (options_.mat_layout == MatLayout::plain)
    return {location_.name.empty() ? variable_name_for(name) : location_.name};
  std::set<std::string> names{opencliper::dims_name, opencliper::xdata_name,
                              opencliper::kdata_name};
  if (keeps_companions(shape)) {
    const std::vector<std::string>& companions =
        detail::ReaderState::of(origin_.value()).companions;
    names.insert(companions.begin(), companions.end());
  }
  return names;
}

bool ArrayWriter::replaces(const ArrayReader& reader, const std::string& name) const {
  const std::set<std::string> written = variables(name, reader.info().spec.shape);
  const auto is_lost = [&](const Location& read) {
    if (location_.path.empty() || read.path.empty() || !share_a_file(location_.path, read.path))
      return false;
    if (written.empty() || replacing_at(location_, options_) == Replacing::file) return true;
    if (format_name(location_.path) == "MAT")
      return written.contains(read.name.substr(0, read.name.find_first_of(".({")));
    const std::filesystem::path top = "/";
    return (top / path_of(*written.begin())).lexically_normal() ==
           (top / path_of(read.name)).lexically_normal();
  };
  return is_lost(reader.location()) ||
         std::ranges::any_of(detail::ReaderState::of(reader).sources, is_lost);
}

void ArrayWriter::save(const XData& data) const {
  const NDArray array = with_tidy_flags(data.array());
  check(array.shape());
  if (text_ != nullptr)
    return write_table(array, data.geometry(), '\t',
                       [&](std::string_view text) { *text_ << text; });
  if (!keeps_companions(array.shape()))
    return save_as(location_, array, data.geometry(), data.name(), options_);

  const detail::ReaderState& origin = detail::ReaderState::of(origin_.value());
  std::vector<XData> companions(origin.companions.size());
  std::ranges::transform(origin.companions, companions.begin(), [&](const std::string& name) {
    return load(to_string(Location{origin.location.path, name}));
  });
  opencliper::save(location_, array, data.geometry().axes, data.name() == opencliper::kdata_name,
                   companions, options_);
}

}  // namespace ndcl
