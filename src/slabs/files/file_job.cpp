#include "ndcl/slabs/file_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/axes.hpp"
#include "io/reader_state.hpp"
#include "io/saving.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "slabs/files/output_files.hpp"

namespace ndcl {

namespace {

/// Whether the input is all that the output takes the place of.
bool is_in_place(const ArrayReader& input, const ArrayWriter& output) {
  const detail::ReaderState& state = detail::ReaderState::of(input);
  const std::optional<RawLayout>& raw = state.options.raw;
  std::error_code absent;
  return equivalent(state.location.path, output.location().path, absent) && state.sources.empty() &&
         !(raw && raw->offset > 0 && is_raw(state.location.path, state.options));
}

void protect_input(const ArrayReader& reader, const FileJob::Output& output,
                   const ArrayReader& main) {
  const Location& read = reader.location();
  const bool is_main = read.path == main.location().path && read.name == main.location().name;
  if (!output.writer.replaces(reader, output.name.empty() ? main.location().name : output.name) ||
      (is_main && output.name.empty() && is_in_place(reader, output.writer)))
    return;
  throw UsageError(
      fmt::format("the output '{}' would replace what is read from '{}'; give it another name",
                  to_string(output.writer.location()), to_string(read)));
}

/// A box of some megabytes, with long runs in both files.
Shape box_to_copy(const ArraySpec& spec, const detail::Pattern& from, const detail::Pattern& to) {
  constexpr std::size_t least_bytes = std::size_t{16} << 20;
  const auto widen = [&](Shape& box, const detail::Pattern& pattern) {
    std::vector<std::size_t> axes = long_axes(spec.shape);
    std::erase_if(axes, [&](std::size_t axis) { return box[axis] == spec.shape[axis]; });
    if (axes.empty()) return;
    const std::size_t axis =
        std::ranges::min(axes, {}, [&](std::size_t one) { return pattern.place_of(one); });
    box = box.with(axis, std::min(2 * box[axis], spec.shape[axis]));
  };
  Shape box(std::vector<std::size_t>(spec.shape.rank(), 1));
  for (bool is_source = true; box.count() * size_of(spec.dtype) < least_bytes && box != spec.shape;
       is_source = !is_source)
    widen(box, is_source ? from : to);
  return box;
}

}  // namespace

FileJob::FileJob(ArrayReader input, ArrayWriter output)
    : input_(std::move(input)), outputs_{{"", std::move(output)}} {
  const ArrayWriter& writer = outputs_.front().writer;
  protect_input(input_, outputs_.front(), input_);
  check_keepable(writer.location(), input_.location().name, writer.options());
}

void FileJob::add_input(const std::string& name, ArrayReader reader) {
  for (const Output& output : outputs_) protect_input(reader, output, input_);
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
                                 text_of(path)));
  }
  if (!is_shared) check_keepable(writer.location(), name, writer.options());
  Output output{name, std::move(writer)};
  protect_input(input_, output, input_);
  for (const auto& [unused, reader] : inputs_) protect_input(reader, output, input_);
  outputs_.push_back(std::move(output));
}

PlanOptions FileJob::plan_options() const {
  PlanOptions options{input_.info().geometry};
  for (const auto& [name, reader] : inputs_) options.inputs[name] = reader.info();
  for (const Output& output : std::span(outputs_).subspan(1))
    options.outputs.push_back(output.name);
  return options;
}

void FileJob::copy() const {
  constexpr std::size_t most_at_once = std::size_t{64} << 20;
  const ArrayWriter& writer = outputs_.front().writer;
  const StoredArray array = detail::ReaderState::of(input_).open();
  const MemoryOrder memory = array.best_order();
  const StoredArray stored = array.in_best_order();
  const ArraySpec& spec = stored.spec;
  if (spec.bytes() <= most_at_once || !stored.read_part)
    return save_values(writer, stored.load(), memory, stored.geometry, stored.name);

  const Team alone;
  detail::OutputFiles files(alone, writer, input_.info(), stored.name, memory);
  static_cast<void>(files.open([](const std::string& /*name*/) { return false; }));
  const Shape box = box_to_copy(spec, detail::pattern_of(stored), files.first().pattern());
  std::vector<std::byte> values(box.count() * size_of(spec.dtype));
  for_each_box(spec.shape, stored.order, box,
               [&, write = files.first().writer()](const Part& part) {
                 stored.read_part(part, values.data());
                 write(part, values.data());
               });
  files.commit();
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
