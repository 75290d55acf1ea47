#include "slabs/files/output_files.hpp"

#include "core/teamwork.hpp"
#include "data/views.hpp"
#include "io/saving.hpp"
#include "slabs/in_memory.hpp"

namespace ndcl::detail {

OutputFiles::OutputFiles(const Team& team, const FileJob& job, const Outline& outline,
                         MemoryOrders orders)
    : team_(team) {
  for (const auto& [name, writer] : job.outputs()) {
    outputs_.push_back({name, writer, name.empty() ? outline.output : outline.named.at(name),
                        name.empty() ? job.input().location().name : name,
                        std::move(orders[name])});
  }
}

OutputFiles::OutputFiles(const Team& team, const ArrayWriter& writer, const ArrayInfo& info,
                         const std::string& own_name, MemoryOrder memory)
    : team_(team) {
  outputs_.push_back({"", writer, info, own_name, std::move(memory)});
}

std::filesystem::path OutputFiles::neighbour() const {
  for (const Output& output : outputs_) {
    if (!output.writer.location().path.empty()) return output.writer.location().path;
  }
  // Ranks may share no other folder.
  return (team_.size > 1 ? "." : std::filesystem::temp_directory_path()) / "ndcl-slabs";
}

bool OutputFiles::can_begin(const Output& output) {
  const ArrayWriter& writer = output.writer;
  return !writer.location().path.empty() && output.info.spec.shape.count() > 0 &&
         is_written_in_parts(writer.location(), writer.options());
}

Blank OutputFiles::begin(const Output& output) {
  return begin_saving(output.writer.location(), output.info, output.own_name,
                      output.writer.options(), output.memory);
}

void OutputFiles::open_batch() {
  std::vector<std::filesystem::path> paths;
  paths.reserve(outputs_.size());
  for (const Output& output : outputs_) paths.push_back(output.writer.location().path);
  std::erase(paths, std::filesystem::path());
  if (team_.rank == 0 && paths.size() > 1) batch_.emplace(paths);
}

std::vector<Target> OutputFiles::open(const std::function<bool(const std::string&)>& is_table) {
  open_batch();
  std::vector<Target> targets;
  for (auto output = outputs_.begin(); output != outputs_.end(); ++output) {
    if (is_table(output->name)) {
      targets.push_back(table_in(output->table));
      continue;
    }
    const std::filesystem::path& path = output->writer.location().path;
    // A further variable of a file can be added only once the first is complete.
    output->is_direct =
        can_begin(*output) && std::none_of(outputs_.begin(), output, [&](const Output& earlier) {
          return share_a_file(path, earlier.writer.location().path);
        });
    const ArraySpec spec = output->memory.of_values(output->info.spec);
    output->file =
        output->is_direct
            ? std::make_shared<SharedFile>(team_, path, spec, [&] { return begin(*output); })
            : SharedFile::bare(team_, path.empty() ? neighbour() : path, spec);
    targets.push_back(output->file->target());
  }
  return targets;
}

void OutputFiles::save_all(const std::function<void(const Output&)>& save) {
  // What is printed cannot be taken back, so it comes last.
  for (const bool is_printed : {false, true}) {
    for (const Output& output : outputs_) {
      if (output.writer.location().path.empty() == is_printed) save(output);
    }
    if (batch_) batch_->commit();
    batch_.reset();
  }
  wait_for_all(team_);
}

void OutputFiles::commit() {
  save_all([&](const Output& output) {
    if (output.is_direct) return output.file->commit();
    if (!output.file) {
      if (team_.rank == 0)
        output.writer.save({Views::of(output.table), output.info.geometry, output.own_name});
      return;
    }
    StoredArray values = output.file->reopen();
    if (team_.rank > 0) return;
    if (can_begin(output)) {
      const Blank blank = begin(output);
      blank.write(values.spec, values.read_part);
      return blank.commit();
    }
    values.geometry = output.info.geometry;
    values.name = output.own_name;
    const ArrayWriter& writer = output.writer;
    if (writer.location().path.empty() ||
        !pack_in_parts(writer.location(), values, writer.options(), output.memory))
      save_values(writer, values.load(), output.memory, values.geometry, values.name);
  });
}

void OutputFiles::commit(const std::map<std::string, NDArray>& arrays) {
  open_batch();
  save_all([&](const Output& output) {
    save_values(output.writer, arrays.at(output.name), output.memory, output.info.geometry,
                output.own_name);
  });
}

}  // namespace ndcl::detail
