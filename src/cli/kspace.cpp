#include "kspace.hpp"

#include <fmt/format.h>

#include <array>

#include "file_options.hpp"
#include "ndcl/io/array_reader.hpp"

namespace ndcl::cli {

std::vector<Option> with_kspace_options(std::vector<Option> options) {
  Option spacing = spacing_option();
  spacing.help += "; it is the result's";
  options.insert(
      options.begin(),
      {{"KSPACE", Option::required, "K-space, PATH or PATH:NAME"},
       {"OUT", Option::required, "The output; PATH:NAME keeps the file's other variables"},
       {"--axes", Option::optional,
        "What each axis is, as in x,y,coil; also z, time, slice and echo"},
       spacing,
       {"--mask", Option::optional, "Which samples were acquired; by default those that are not 0"},
       {"--coils", Option::optional, "First compress the coils to this many"},
       {"--trajectory", Option::optional, "Where the samples lie, if they are not Cartesian"},
       {"--units", Option::optional, "Its units: fov, which is the default, pixel or radian"},
       {"--size", Option::optional,
        "The image's lengths then, as in 256,256; by default as far as it reaches"},
       {"--density", Option::optional,
        "The weight of each such sample; by default it is estimated"},
       {"--spokes", Option::optional, "Make a frame of each run of this many readouts"},
       {"--delays", Option::optional,
        "false leaves the gradient delays of radial spokes uncorrected"}});
  return with_save_options(with_raw_options(std::move(options)));
}

void protect_kspace(const Arguments& arguments, const std::string& output) {
  const Location out = parse_location(output);
  for (const auto& [option, what] : {std::pair("KSPACE", "k-space"),
                                     {"--mask", "mask"},
                                     {"--maps", "maps"},
                                     {"--trajectory", "trajectory"},
                                     {"--density", "density"},
                                     {"--noise", "noise"}}) {
    const Location in = parse_location(arguments.text(option));
    if (!arguments.has(option) || !share_a_file(in.path, out.path)) continue;
    const std::string read =
        in.name.empty() && !out.name.empty() ? ArrayReader(to_string(in)).location().name : in.name;
    if (!out.name.empty() && out.name != read.substr(0, read.find_first_of(".({"))) continue;
    throw UsageError(
        fmt::format("{} would replace the {}; give another file, or PATH:NAME with a new name",
                    output == arguments.text("OUT") ? "OUT" : output, what));
  }
}

KspaceFile open_kspace(const Arguments& arguments) {
  KspaceOptions options{load_options(arguments, arguments.list("KSPACE"))};
  for (const std::string name : {"mask", "maps", "coils", "trajectory", "units", "size", "density",
                                 "spokes", "delays", "noise"}) {
    if (arguments.has("--" + name)) options.assign(name, arguments.text("--" + name));
  }
  return KspaceFile(arguments.text("KSPACE"), options);
}

void apply_spacing(XData& result, const Arguments& arguments) {
  result.set_geometry(relabelled(result.geometry(), result.array().shape(),
                                 {.spacing = label_options(arguments).spacing}));
}

}  // namespace ndcl::cli
