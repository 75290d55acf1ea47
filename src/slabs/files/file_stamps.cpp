#include "slabs/files/file_stamps.hpp"

#include "io/location.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl::detail {

void FileStamps::add(const std::filesystem::path& path) {
  const auto note = [&](const std::filesystem::path& one) {
    stamps_.try_emplace(one, system::version_of(one));
  };
  std::error_code failure;
  for (const auto& entry : std::filesystem::directory_iterator(path, failure)) note(entry.path());
  if (failure) note(path);
  if (path.extension() != ".hdr") return;
  for (const char* const values : {".cfl", ".img", ".img.gz"}) {
    const std::filesystem::path other =
        std::filesystem::path(path).replace_extension(path_of(values));
    if (exists(other, failure)) note(other);
  }
}

void FileStamps::check() const {
  for (const auto& [path, stamp] : stamps_) {
    if (system::version_of(path) != stamp)
      refuse_read(path, "it has changed since it was opened; open it again");
  }
}

}  // namespace ndcl::detail
