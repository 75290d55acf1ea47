#include "io/gzip_file.hpp"

#include <algorithm>

namespace ndcl {
namespace {

constexpr std::string_view gzip_mark = "\x1f\x8b";
constexpr std::size_t gzip_piece = std::size_t{256} << 10;
/// Each takes 85 KiB.
constexpr std::size_t most_bookmarks = 256;
constexpr std::size_t least_interval = std::size_t{4} << 20;

}  // namespace

GzipFile::GzipFile(const std::filesystem::path& path)
    : file_(path), is_gzipped_(file_.text(0, gzip_mark.size()) == gzip_mark) {
  if (is_gzipped_ && start_member()) bookmarks_.push_back(std::make_unique<Place>(*place_));
}

std::string GzipFile::text(std::size_t offset, std::size_t count) {
  if (!is_gzipped_)
    return file_.text(offset, std::min(count, file_.size() - std::min(offset, file_.size())));
  const std::scoped_lock lock(mutex_);
  std::string bytes(count, '\0');
  bytes.resize(go_to(offset) ? unpack(std::as_writable_bytes(std::span(bytes))) : 0);
  return bytes;
}

void GzipFile::require(std::size_t end) {
  if (!is_gzipped_) return file_.require(0, end);
  if (end / best_deflation > file_.size()) refuse_damaged();
  end_ = end;
  // A gzip stream ends with its length in 32 bits. Any other is a cut, a false header, or several
  // streams in a row, and only unpacking tells which.
  if (file_.number(file_.size() - 4, 4, std::endian::little) == end % (1ULL << 32)) return;
  const std::scoped_lock lock(mutex_);
  if (!go_to(end)) refuse_damaged();
}

void GzipFile::read(std::size_t offset, std::span<std::byte> into) {
  if (!is_gzipped_) return file_.read(offset, into);
  const std::scoped_lock lock(mutex_);
  if (!go_to(offset) || unpack(into) < into.size()) refuse_damaged();
  // The checksum lies beyond whatever else follows the values.
  if (place_->unpacked >= end_) go_to(SIZE_MAX);
}

bool GzipFile::go_to(std::size_t offset) {
  const Place& bookmark = **std::prev(std::ranges::upper_bound(
      bookmarks_, offset, {}, [](const auto& place) { return place->unpacked; }));
  if (place_->unpacked > offset || place_->unpacked < bookmark.unpacked) {
    *place_ = bookmark;
    place_->state.avail_in = 0;
  }
  std::vector<std::byte> skipped(std::min(gzip_piece, offset - place_->unpacked));
  while (place_->unpacked < offset) {
    if (unpack(std::span(skipped).first(std::min(skipped.size(), offset - place_->unpacked))) == 0)
      return false;
  }
  return true;
}

std::size_t GzipFile::unpack(std::span<std::byte> into) {
  inflate_state& state = place_->state;
  const std::size_t interval = std::max(least_interval, end_ / most_bookmarks);
  std::size_t done = 0;
  while (done < into.size() && (state.block_state != ISAL_BLOCK_FINISH || start_member())) {
    if (state.avail_in == 0) fetch();
    const std::uint32_t input = state.avail_in;
    const std::size_t room = std::min(least_interval, into.size() - done);
    state.next_out = reinterpret_cast<std::uint8_t*>(&into[done]);
    state.avail_out = static_cast<std::uint32_t>(room);
    if (isal_inflate(&state) != ISAL_DECOMP_OK) refuse_damaged();
    const std::size_t count = room - state.avail_out;
    if (count == 0 && input == state.avail_in && state.block_state != ISAL_BLOCK_FINISH)
      refuse_damaged();
    place_->packed += input - state.avail_in;
    place_->unpacked += count;
    done += count;
    if (end_ > 0 && place_->unpacked >= bookmarks_.back()->unpacked + interval &&
        bookmarks_.size() <= most_bookmarks)
      bookmarks_.push_back(std::make_unique<Place>(*place_));
  }
  return done;
}

void GzipFile::fetch() {
  input_.resize(std::min(gzip_piece, file_.size() - place_->packed));
  file_.read(place_->packed, std::as_writable_bytes(std::span(input_)));
  place_->state.next_in = input_.data();
  place_->state.avail_in = static_cast<std::uint32_t>(input_.size());
}

/// As gzip does, it ignores bytes at the end that start no further stream.
bool GzipFile::start_member() {
  if (file_.text(place_->packed, gzip_mark.size()) != gzip_mark) return false;
  // This discards what was fetched, which is as well: ISA-L needs a header in one piece.
  isal_inflate_init(&place_->state);
  place_->state.crc_flag = ISAL_GZIP;
  return true;
}

void GzipFile::refuse_damaged() const {
  file_.refuse("it is truncated or damaged; copy or save it again");
}

}  // namespace ndcl
