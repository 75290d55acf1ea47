#include "outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <fstream>
#include <iostream>

#include "file_options.hpp"
#include "ndcl/core/path.hpp"
#include "overwriting.hpp"

namespace ndcl::cli {
namespace {

const Shape& shape_of(const FileJob::Output& output, const Outline& outline) {
  return (output.name.empty() ? outline.output : outline.named.at(output.name)).spec.shape;
}

/// A reconstruction's image is in no file.
std::string source_of(const Location& input, const Arguments& arguments) {
  return input.path.empty() ? arguments.text("KSPACE") : to_string(input);
}

}  // namespace

bool is_folder(const std::string& word) {
  std::error_code absent;
  return (!word.empty() && !path_of(word).has_filename()) ||
         (word != "-" && std::filesystem::is_directory(path_of(word), absent));
}

std::string output_named(const std::string& word, const std::string& input) {
  const bool is_bare =
      word != "-" && !is_folder(word) && !parse_location(word).path.has_extension();
  return is_bare && format_name(parse_location(input).path) == "CFL" ? word + ".cfl" : word;
}

std::string describe_file(const Location& location, ArraySpec spec) {
  // These formats move each axis to the place of its role.
  constexpr std::array moving{"CFL", "NIfTI", "TIFF", "MRC", "PNG"};
  if (std::ranges::count(moving, format_name(location.path)) > 0 && std::ifstream(location.path))
    spec.shape = inspect(text_of(location.path)).variables.front().shape;
  return fmt::format("{} ({})", to_string(location), to_string(spec));
}

std::vector<Option> with_in_and_out(std::vector<Option> options) {
  options.insert(options.begin(),
                 {{"IN", Option::required, "The input, PATH or PATH:NAME"},
                  {"OUT", Option::required, "The output, PATH or PATH:NAME; - prints it"}});
  return with_save_options(with_load_options(std::move(options)));
}

Outputs::Outputs(const Arguments& arguments)
    : arguments_(arguments), options_(save_options(arguments)) {
  if (!arguments.has("--save")) return;
  for (const std::string& word : arguments.list("--save")) {
    const std::size_t start = word.starts_with('@') ? 1 : 0;
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals == start || equals + 1 == word.size())
      throw UsageError(fmt::format("--save {}: write NAME=FILE, as in clean=clean.nii.gz", word));
    saved_.emplace_back(word.substr(start, equals - start), word.substr(equals + 1));
  }
}

/// Among several outputs, an option is for those that can take it. If none can, they refuse it.
SaveOptions Outputs::options_for(const std::string& location, const std::string& out) const {
  const auto is_for = [&](std::initializer_list<std::string_view> formats) {
    const auto suits = [&](const std::string& place) {
      return std::ranges::count(formats, format_name(parse_location(place).path)) > 0;
    };
    return suits(location) ||
           (!suits(out) &&
            std::ranges::none_of(saved_, suits, [](const auto& one) { return one.second; }));
  };
  SaveOptions own = is_for({"MAT"}) ? options_ : SaveOptions();
  own.force = options_.force;
  own.compress = options_.compress && is_for({"MAT", "TIFF", "HDF5"});
  return own;
}

FileJob Outputs::job(const ArrayReader& input, const std::string& word, const Steps& steps) const {
  const std::string out = output_named(word, source_of(input.location(), arguments_));
  std::vector<std::string> sources{to_string(input.location())};
  for (const auto& [name, location] : steps.files) sources.push_back(location);
  protect_pairs(parse_location(out), sources);
  FileJob job(input,
              out == "-" ? ArrayWriter(std::cout) : ArrayWriter(out, options_for(out, out), input));
  for (const auto& [name, location] : steps.files) {
    // What --axes and --spacing say of the input holds for its like.
    const ArrayReader plain(location);
    const LoadOptions labels = label_options(arguments_);
    const bool is_alike = plain.info().spec.shape == input.info().spec.shape &&
                          !input.location().path.empty() &&
                          !(labels.axes.empty() && labels.spacing.empty());
    job.add_input(name, is_alike ? ArrayReader(location, labels) : plain);
  }
  for (const auto& [name, place] : saved_) {
    const std::string location =
        is_folder(place) ? text_of(path_of(place) / parse_location(out).path.filename()) : place;
    protect_pairs(parse_location(location), sources);
    job.add_output(name, place == "-" ? ArrayWriter(std::cout)
                                      : ArrayWriter(location, options_for(location, out)));
  }
  // Weights and the like are read with the steps, and are no inputs of the job.
  for (const auto& [name, writer] : job.outputs()) {
    if (writer.location().path.empty()) continue;
    name.empty() ? protect_operands(writer, input.location().name, steps.words, input.location())
                 : protect_operands(writer, name, steps.words);
  }
  return job;
}

void Outputs::confirm(const FileJob& job, const Outline& outline, bool is_in_folder) const {
  const Overwriting overwriting(arguments_);
  const Location& input = job.input().location();
  for (const FileJob::Output& output : job.outputs()) {
    const Location& location = output.writer.location();
    if (location.path.empty()) continue;
    const std::set<std::string> written = output.writer.variables(
        output.name.empty() ? input.name : output.name, shape_of(output, outline));
    const bool may_be_input = output.name.empty() && !is_in_folder;
    const std::string source = source_of(input, arguments_);
    overwriting.confirm(location, written,
                        may_be_input ? std::vector{source} : std::vector<std::string>());
  }
}

std::string Outputs::describe(const FileJob& job, const Outline& outline) {
  if (const Shape& shape = outline.output.spec.shape;
      job.outputs().front().writer.drops_companions(shape)) {
    fmt::print(stderr, "note: the input's maps, masks and trajectories are left out{}\n",
               shape == job.input().info().spec.shape ? "; --mat-layout opencliper keeps them"
                                                      : ", since the shape has changed");
  }
  std::vector<std::string> files;
  for (const auto& [name, writer] : job.outputs()) {
    if (writer.location().path.empty()) continue;
    const auto& [spec, geometry] = name.empty() ? outline.output : outline.named.at(name);
    // The outline does not know a table's rows.
    files.push_back(spec.shape[0] == 0 && !geometry.columns.empty()
                        ? to_string(writer.location()) + " (a table)"
                        : describe_file(writer.location(), spec));
  }
  return fmt::format("{}", fmt::join(files, " and "));
}

}  // namespace ndcl::cli
