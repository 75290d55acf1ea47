#include "io/mat_nesting.hpp"

#include <zlib.h>

#include "core/arithmetic.hpp"
#include "io/elements.hpp"
#include "io/mat_node.hpp"
#include "io/matio.hpp"

namespace ndcl {
namespace {

constexpr std::size_t chunk_bytes = 1 << 16;

/// The tags of a v5 variable, which may be compressed, in rising order of their offsets.
class Tags {
 public:
  Tags(const InputFile& file, std::size_t offset, std::endian order)
      : file_(file),
        offset_(offset),
        is_packed_(file.number(offset, 4, order) == MAT_T_COMPRESSED) {
    inflateInit(&stream_);
  }
  Tags(const Tags&) = delete;
  Tags& operator=(const Tags&) = delete;
  ~Tags() { inflateEnd(&stream_); }

  /// Empty where the variable is damaged.
  std::string at(std::size_t offset) {
    if (!is_packed_) return file_.text(offset_ + offset, mat_tag_bytes);
    while (stream_.total_out < offset) {
      if (!unpack(std::min(chunk_bytes, offset - stream_.total_out))) return "";
    }
    return unpack(mat_tag_bytes) ? unpacked_.substr(0, mat_tag_bytes) : "";
  }

 private:
  bool unpack(std::size_t count) {
    stream_.next_out = reinterpret_cast<Bytef*>(unpacked_.data());
    stream_.avail_out = static_cast<uInt>(count);
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) {
        packed_ = file_.text(offset_ + mat_tag_bytes + stream_.total_in, chunk_bytes);
        stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
        stream_.avail_in = chunk_bytes;
      }
      if (inflate(&stream_, Z_NO_FLUSH) != Z_OK || stream_.total_in > file_.size()) return false;
    }
    return true;
  }

  const InputFile& file_;
  std::size_t offset_;
  bool is_packed_;
  z_stream stream_{};
  std::string packed_;
  std::string unpacked_ = std::string(chunk_bytes, '\0');
};

}  // namespace

void limit_nesting(const InputFile& file, const MatContainer::Variable& variable,
                   std::endian order) {
  // Too short to nest dangerously, and leaving it out spares unpacking a last large array.
  constexpr std::size_t harmless_bytes = 1 << 15;
  if (variable.unpacked_bytes <= harmless_bytes) return;

  Tags tags(file, variable.offset, order);
  MatLimits limits(file.path());
  std::vector<std::size_t> open_ends;
  for (std::size_t offset = 0; offset + harmless_bytes < variable.unpacked_bytes;) {
    const std::string tag = tags.at(offset);
    const std::size_t type = tag.empty() ? 0 : number_in(tag.substr(0, 4), order);
    if (type == 0) return;
    const std::size_t bytes = number_in(tag.substr(4), order);
    while (!open_ends.empty() && open_ends.back() <= offset) open_ends.pop_back();
    offset += mat_tag_bytes;
    if (type == MAT_T_MATRIX) {
      limits.admit(1, open_ends.size());
      open_ends.push_back(offset + bytes);
    } else if (const bool shares_tag = type >> 16 != 0; !shares_tag) {
      offset += round_up(bytes, mat_tag_bytes);
    }
  }
}

}  // namespace ndcl
