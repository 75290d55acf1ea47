#include "file_options.hpp"

#include <algorithm>
#include <array>

#include "ndcl/core/path.hpp"
#include "ndcl/io/location.hpp"
#include "ndcl/process/lengths.hpp"
#include "ndcl/process/roles.hpp"
#include "overwriting.hpp"

namespace ndcl::cli {

std::vector<Option> with_label_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"--axes", Option::optional,
        "What each axis is, as in x,y,z,time; also channel, coil, slice, echo and unknown"},
       spacing_option()});
  return options;
}

LoadOptions label_options(const Arguments& arguments) {
  LoadOptions options{.axes = arguments.get<Roles>("--axes", {})};
  if (!arguments.has("--spacing")) return options;
  const auto spacing = arguments.get<Lengths<double>>("--spacing", 1.0);
  options.spacing = spacing.measured();
  for (const double value : spacing.values()) options.spacing.push_back({value});
  return options;
}

std::vector<Option> with_load_options(std::vector<Option> options) {
  return with_raw_options(with_label_options(std::move(options)));
}

std::vector<Option> with_raw_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"--shape", Option::optional, "A raw input's lengths, the fastest first, as in 64,64,30"},
       {"--dtype", Option::optional, "Its little-endian type, such as int16 or float32"},
       {"--offset", Option::optional, "The bytes before its values; by default 0"}});
  return options;
}

LoadOptions load_options(const Arguments& arguments, const std::vector<std::string>& inputs) {
  LoadOptions options = label_options(arguments);
  if (!arguments.has("--shape") && !arguments.has("--dtype") && !arguments.has("--offset"))
    return options;
  const auto is_raw = [](const std::string& input) {
    // Raw files are also named .img, .map and the like.
    constexpr std::array certain{"MAT", "NIfTI", "NumPy", "CFL", "PNG", "CSV", "TSV"};
    const std::filesystem::path path = parse_location(input).path;
    return std::ranges::count(certain, format_name(path)) == 0 && path.extension() != ".h5" &&
           !text_of(path.extension()).starts_with(".tif");
  };
  if (std::ranges::none_of(inputs, is_raw))
    throw UsageError(
        "--shape, --dtype and --offset describe a raw input, and there is none; leave them out");
  if (!arguments.has("--shape") || !arguments.has("--dtype"))
    throw UsageError("a raw input needs both --shape and --dtype");
  const bool is_half = arguments.text("--dtype") == "float16";
  options.raw = RawLayout{Shape(arguments.get<std::vector<std::size_t>>("--shape", {})),
                          is_half ? DType::float32 : arguments.get("--dtype", DType{}),
                          arguments.get<std::size_t>("--offset", 0), is_half};
  return options;
}

std::vector<Option> with_save_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"--compress", Option::flag, "Compress a MAT, TIFF or HDF5 output"},
       {"--mat-version", Option::optional, "5 or 7.3; by default 5, and 7.3 from 2 GiB"},
       {"--mat-layout", Option::optional, "plain, or opencliper for XData or KData with Dims"}});
  return Overwriting::with_options(std::move(options));
}

SaveOptions save_options(const Arguments& arguments) {
  return {.mat_version = arguments.get("--mat-version", MatVersion::automatic),
          .mat_layout = arguments.get("--mat-layout", MatLayout::plain),
          .compress = arguments.has("--compress"),
          .force = arguments.has("--force")};
}

}  // namespace ndcl::cli
