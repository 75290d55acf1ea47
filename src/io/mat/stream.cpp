#include "io/mat/stream.hpp"

#include <algorithm>
#include <climits>
#include <new>

namespace ndcl {
namespace {

constexpr std::size_t stream_chunk_bytes = std::size_t{256} << 10;
/// Enough for a variable's name and shape, which is all that a listing needs of most.
constexpr std::size_t head_chunk_bytes = 4096;

}  // namespace

MatStream::MatStream(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {
  if (inflateInit(&zlib_) != Z_OK) throw std::bad_alloc();
}

void MatStream::seek(const MatContainer::Variable& variable, std::size_t position) {
  if (!is_good_ || variable.offset != variable_.offset || position < position_) {
    variable_ = variable;
    position_ = input_start_ = 0;
    is_good_ = true;
    has_ended_ = false;
    input_.clear();
    inflateReset(&zlib_);
    zlib_.avail_in = 0;
  }
  skip_to(position);
}

void MatStream::skip_to(std::size_t position) {
  if (position < position_) return fail();
  if (!variable_.is_compressed) position_ = position;
  while (is_good_ && position_ < position) {
    skipped_.resize(stream_chunk_bytes);
    read(std::span(skipped_).first(std::min(skipped_.size(), position - position_)));
  }
}

void MatStream::read(std::span<std::byte> into) {
  const std::size_t count = variable_.is_compressed ? inflate_into(into) : copy_into(into);
  if (count == into.size()) return;
  std::ranges::fill(into, std::byte{0});
  fail();
}

void MatStream::verify() {
  while (variable_.is_compressed && is_good_ && !has_ended_) {
    skipped_.resize(stream_chunk_bytes);
    inflate_into(skipped_);
  }
}

bool MatStream::has_room(std::size_t bytes) const {
  return position_ + bytes <= variable_.bytes * (variable_.is_compressed ? best_deflation : 1);
}

void MatStream::fill_input(std::size_t from) {
  const bool is_streaming = variable_.is_compressed && !input_.empty();
  input_.resize(
      std::min(is_streaming ? stream_chunk_bytes : head_chunk_bytes, variable_.bytes - from));
  input_start_ = from;
  file_->read(variable_.offset + from, input_);
}

std::size_t MatStream::copy_into(std::span<std::byte> into) {
  if (!is_good_ || !has_room(into.size())) return 0;
  if (into.size() > head_chunk_bytes) {
    file_->read(variable_.offset + position_, into);
  } else {
    if (position_ + into.size() > input_start_ + input_.size()) fill_input(position_);
    std::ranges::copy(std::span(input_).subspan(position_ - input_start_, into.size()),
                      into.begin());
  }
  position_ += into.size();
  return into.size();
}

std::size_t MatStream::inflate_into(std::span<std::byte> into) {
  std::size_t done = 0;
  while (is_good_ && !has_ended_ && done < into.size()) {
    if (zlib_.avail_in == 0) {
      fill_input(mat_tag_bytes + zlib_.total_in);
      zlib_.next_in = reinterpret_cast<Bytef*>(input_.data());
      zlib_.avail_in = static_cast<uInt>(input_.size());
    }
    const auto wanted = static_cast<uInt>(std::min<std::size_t>(into.size() - done, UINT_MAX));
    zlib_.next_out = reinterpret_cast<Bytef*>(&into[done]);
    zlib_.avail_out = wanted;
    const int status = inflate(&zlib_, Z_NO_FLUSH);
    done += wanted - zlib_.avail_out;
    has_ended_ = status == Z_STREAM_END;
    is_good_ = has_ended_ || status == Z_OK;
  }
  position_ += done;
  return done;
}

}  // namespace ndcl
