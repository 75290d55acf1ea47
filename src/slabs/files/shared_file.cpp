#include "slabs/files/shared_file.hpp"

#include "core/teamwork.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl::detail {

namespace fs = std::filesystem;

SharedFile::SharedFile(const Team& team, const fs::path& destination, const ArraySpec& spec,
                       const std::function<Blank()>& begin)
    : team_(team), spec_(spec) {
  const bool is_first = team.rank == 0;
  if (is_first) blank_ = begin();
  Room& room = blank_.room;
  const fs::path temporary =
      path_of(team.exchange(is_first ? text_of(fs::absolute(blank_.file->temporary().path())) : "")
                  .front());
  const std::vector<std::size_t> numbers = gather(
      team,
      std::vector<std::size_t>{room.offset, room.imaginary_offset,
                               static_cast<std::size_t>(room.widened.value_or(DType::boolean))});
  room = {numbers[0], numbers[1], {}, gather(team, room.order)};
  if (const auto dtype = static_cast<DType>(numbers[2]); dtype != DType::boolean)
    room.widened = dtype;
  if (!is_first) blank_.file = std::make_unique<OutputFile>(destination, temporary);
}

std::shared_ptr<SharedFile> SharedFile::bare(const Team& team, const fs::path& beside,
                                             const ArraySpec& spec) {
  return std::make_shared<SharedFile>(team, beside, spec,
                                      [&] { return Blank::with_header(beside, "", spec.bytes()); });
}

void SharedFile::close() {
  // On a network, other machines see what was written only after that.
  blank_.file->close();
  wait_for_all(team_);
}

void SharedFile::commit() {
  // Each machine has its own writes to bring to the disk.
  if (team_.rank > 0) blank_.file->temporary().flush();
  close();
  if (team_.rank == 0) blank_.commit();
  wait_for_all(team_);
}

StoredArray SharedFile::reopen() {
  close();
  StoredArray stored = open_raw(blank_.file->temporary().path(), {spec_.shape, spec_.dtype});
  wait_for_all(team_);
  return stored;
}

Stashes stashes_beside(const Team& team, const fs::path& path) {
  const auto make = [&team, path](const ArraySpec& spec) {
    const auto file = SharedFile::bare(team, path, spec);
    const auto reopen = [file] {
      Source source = source_in(file->reopen());
      source.owner = file;
      return source;
    };
    return Stash{file->target(), reopen};
  };
  return {file_pattern(), make};
}

}  // namespace ndcl::detail
