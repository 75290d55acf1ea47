// ndclread, ndclwrite and ndclinfo.

#include <cmath>
#include <cstdlib>

#include "functions.hpp"
#include "ndcl/core/path.hpp"
#include "options.hpp"
#include "session.hpp"
#include "system/files.hpp"

namespace ndcl::matlab {
namespace {

/// MATLAB's own functions for files take ~ for the home folder.
std::string location_in(const Argument& argument) {
  const std::string text = argument.text();
  const std::string home = text_of(system::home_folder());
  return text.starts_with("~/") && !home.empty() ? home + text.substr(1) : text;
}

/// It reads at once, so that the variable keeps its values if the file is replaced.
Outputs read_file(const Call& call) {
  const Options options(call.from(1), {"axes", "spacing", "shape", "dtype", "offset", "device"});
  LoadOptions how = options.labels();
  if (const auto shape = options.get<std::vector<std::size_t>>("shape", {}); !shape.empty()) {
    const auto name = options.get<std::string>("dtype", "");
    const bool is_class = name == "single" || name == "double" || name == "logical";
    if (name.empty()) throw InputError("a raw file needs its 'dtype' too");
    how.raw = {Shape(shape), is_class ? class_named(name) : options.get("dtype", DType{}),
               options.get<std::size_t>("offset", 0)};
  }
  const CLapp& app = Session::get().app(options.get<std::string>("device", ""));
  return {Held{uploaded(app, load(location_in(call[0]), how))}};
}

Outputs write_file(const Call& call) {
  const Options options(call.from(2),
                        {"axes", "spacing", "like", "compress", "force", "mat_version"});
  const SaveOptions how{.mat_version = options.get("mat_version", MatVersion::automatic),
                        .compress = options.get("compress", false),
                        .force = options.get("force", false)};
  const Array x = call[1].is_held() ? narrowed(call[1].value()) : on_host(call[1].data());
  const Array whole = ranked(x, 2);
  save(location_in(call[0]),
       whole.with_geometry(options.geometry_for(whole.shape(), whole.geometry())), how);
  return {};
}

Outputs describe_axes(const Call& call) {
  const Geometry geometry = call[0].is_held() ? call[0].value().geometry() : Geometry{};
  std::string names;
  std::vector<double> spacing;
  for (std::size_t axis = 0; axis < call[0].shape().rank(); ++axis) {
    names += fmt::format("{}\n", name_of(name_at(geometry, axis)));
    spacing.push_back(known_spacing(geometry, axis).value_or(NAN));
  }
  std::string columns;
  for (const std::string& column : geometry.columns) columns += column + '\n';
  return {names, plain_row(spacing), std::string(name_of(geometry.space_unit)),
          std::string(name_of(geometry.time_unit)), columns};
}

}  // namespace

Functions file_functions() {
  constexpr auto internal = Function::Kind::internal;
  return {{"ndclread", 1, Function::many, read_file, 1, internal},
          {"ndclwrite", 2, Function::many, write_file, 0, internal},
          {"ndclinfo", 1, 1, describe_axes, 5, internal}};
}

}  // namespace ndcl::matlab
