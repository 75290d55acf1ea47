#include "ndcl/slabs/file_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ndcl/core/error.hpp"

namespace ndcl {

FileJob::FileJob(ArrayReader input, ArrayWriter output)
    : input_(std::move(input)), outputs_{{"", std::move(output)}} {}

void FileJob::add_input(const std::string& name, ArrayReader reader) {
  if (!inputs_.emplace(name, std::move(reader)).second)
    throw UsageError(fmt::format("two inputs are named {}", name));
}

void FileJob::add_output(const std::string& name, ArrayWriter writer) {
  const std::filesystem::path path = writer.location().path;
  const auto shares = [&](const Location& other) {
    return !path.empty() && !other.path.empty() && share_a_file(path, other.path);
  };
  const bool is_shared =
      shares(input_.location()) ||
      std::ranges::any_of(inputs_,
                          [&](const auto& one) { return shares(one.second.location()); }) ||
      std::ranges::any_of(outputs_,
                          [&](const Output& one) { return shares(one.writer.location()); });
  if (is_shared && !writer.variables(name, {}).empty() && writer.location().name.empty())
    writer = ArrayWriter(to_string(Location{path, name}), writer.options());

  const std::set<std::string> own = writer.variables(name, {});
  for (const Output& other : outputs_) {
    if (!shares(other.writer.location())) continue;
    const std::set<std::string> theirs =
        other.writer.variables(other.name.empty() ? input_.location().name : other.name, {});
    if (!own.empty() && !theirs.empty() && std::ranges::find_first_of(own, theirs) == own.end())
      continue;
    throw UsageError(fmt::format("{} would be saved over {} in '{}'; give each a place of its own",
                                 name, other.name.empty() ? "the result" : other.name,
                                 path.string()));
  }
  outputs_.push_back({name, std::move(writer)});
}

PlanOptions FileJob::plan_options() const {
  PlanOptions options{input_.info().geometry};
  for (const auto& [name, reader] : inputs_) options.inputs[name] = reader.info();
  for (const Output& output : std::span(outputs_).subspan(1))
    options.outputs.push_back(output.name);
  return options;
}

Outline FileJob::outline(const Process& steps) const {
  Outline outline;
  try {
    outline = steps.outline(input_.info().spec, plan_options());
  } catch (const UsageError& error) {
    // An operand that was given as a file has a name that the user has never seen.
    std::string message = error.what();
    for (const auto& [name, reader] : inputs_) {
      for (const char next : {':', ' '}) {
        const std::size_t place = message.find("@" + name + next);
        if (name.starts_with('_') && place != std::string::npos)
          message.replace(place, name.size() + 1, to_string(reader.location()));
      }
    }
    throw UsageError(message);
  }
  for (const auto& [name, writer] : outputs_)
    writer.check((name.empty() ? outline.output : outline.named.at(name)).spec.shape);
  return outline;
}

}  // namespace ndcl
