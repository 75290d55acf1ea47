#include "io/saving.hpp"

#include "io/formats.hpp"
#include "io/mat/opencliper.hpp"
#include "io/mat/variable_path.hpp"
#include "io/mat/write.hpp"

namespace ndcl {
namespace {

std::string name_at(const Location& location, std::string_view own_name) {
  return location.name.empty() ? variable_name_for(own_name) : location.name;
}

SaveRequest request_for(const Location& location, const NDArray& array, const Geometry& geometry,
                        std::string_view own_name, const SaveOptions& options,
                        const MemoryOrder& memory = {}) {
  return {location.path,
          array,
          geometry,
          options.compress,
          name_at(location, own_name),
          replacing_at(location, options),
          memory};
}

}  // namespace

void save_as(const Location& location, const NDArray& given, const Geometry& geometry,
             std::string_view own_name, const SaveOptions& options) {
  const Format& format = check_writable(location, options);
  const NDArray array = with_tidy_flags(given);
  const SaveRequest request = request_for(location, array, geometry, own_name, options);
  if (format.packs(options.compress)) return format.pack(request, reading_from(array));
  if (format.begin != nullptr) return format.begin(request).fill(array);
  if (format.save != nullptr) return format.save(request);

  const std::string name = name_at(location, own_name);
  if (options.mat_layout == MatLayout::opencliper)
    return opencliper::save(location, array, geometry.axes, name == opencliper::kdata_name, {},
                            options);
  std::vector<NamedValues> variables;
  variables.push_back({name, values_in(array)});
  save_mat(location.path, variables, request.replacing, options);
}

void check_keepable(const Location& location, std::string_view own_name,
                    const SaveOptions& options) {
  const Format* const format = format_of(location.path);
  const Replacing replacing = replacing_at(location, options);
  std::error_code absent;
  if (format == nullptr || replacing == Replacing::file || options.mat_layout != MatLayout::plain ||
      !exists(location.path, absent) || is_empty(location.path, absent))
    return;
  if (format->is_hdf5()) check_hdf5_keepable(request_for(location, {}, {}, own_name, options));
  if (format->is_mat())
    check_mat_keepable(location.path, name_at(location, own_name), replacing, options.mat_version);
}

bool is_written_in_parts(const Location& location, const SaveOptions& options) {
  const Format& format = check_writable(location, options);
  return (format.begin != nullptr || format.is_mat()) && !options.compress &&
         options.mat_layout == MatLayout::plain;
}

bool pack_in_parts(const Location& location, const StoredArray& values, const SaveOptions& options,
                   const MemoryOrder& memory) {
  const Format& format = check_writable(location, options);
  if (!format.packs(options.compress)) return false;
  const NDArray array(memory.of_array(values.spec));
  format.pack(request_for(location, array, values.geometry, values.name, options, memory),
              values.read_part);
  return true;
}

Blank begin_saving(const Location& location, const ArrayInfo& info, std::string_view own_name,
                   const SaveOptions& options, const MemoryOrder& memory) {
  const Format& format = check_writable(location, options);
  Blank blank = format.begin != nullptr
                    ? format.begin(request_for(location, NDArray(info.spec), info.geometry,
                                               own_name, options, memory))
                    : begin_mat(location.path, {name_at(location, own_name), info.spec},
                                replacing_at(location, options), options.mat_version);
  blank.room.order = memory.of_values(blank.room.order);
  return blank;
}

void save_values(const ArrayWriter& writer, const NDArray& given, const MemoryOrder& memory,
                 const Geometry& geometry, const std::string& own_name) {
  const Location& location = writer.location();
  const SaveOptions& options = writer.options();
  if (!memory.is_own() && !location.path.empty()) {
    const NDArray values = with_tidy_flags(given);
    if (is_written_in_parts(location, options)) {
      const ArrayInfo info{memory.of_array(values.spec()), geometry};
      return begin_saving(location, info, own_name, options, memory).fill(values);
    }
    const StoredArray stored{"", values.spec(), geometry, {}, reading_from(values), {}, own_name};
    if (pack_in_parts(location, stored, options, memory)) return;
  }
  writer.save({memory.of_array(given), geometry, own_name});
}

}  // namespace ndcl
