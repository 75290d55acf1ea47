#include "io/hdf5_chunks.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"
#include "data/strided_copy.hpp"
#include "io/deflate.hpp"

namespace ndcl::hdf5 {

ChunkWriter::ChunkWriter(std::vector<hsize_t> lengths, DType dtype, bool shuffles)
    : lengths_(std::move(lengths)),
      chunk_(lengths_.size(), 1),
      element_(size_of(dtype)),
      chunk_bytes_(element_),
      shuffles_(shuffles),
      corner_(lengths_.size()) {
  for (std::size_t axis = chunk_.size(); axis-- > 0;) {
    chunk_[axis] = even_piece(lengths_[axis], (std::size_t{1} << 20) / chunk_bytes_);
    chunk_bytes_ *= chunk_[axis];
    if (chunk_[axis] < lengths_[axis]) break;
  }
}

void ChunkWriter::set_layout(hid_t layout) const {
  H5Pset_chunk(layout, static_cast<int>(chunk_.size()), chunk_.data());
  if (shuffles_) H5Pset_shuffle(layout);
  H5Pset_deflate(layout, deflate_level);
}

bool ChunkWriter::append(hid_t dataset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    std::size_t inside = element_;
    for (std::size_t axis = 0; axis < chunk_.size(); ++axis)
      inside *= std::min(chunk_[axis], lengths_[axis] - corner_[axis]);
    const auto own = bytes.first(std::min(bytes.size(), inside - filling_.size()));
    filling_.insert(filling_.end(), own.begin(), own.end());
    bytes = bytes.subspan(own.size());
    if (filling_.size() < inside) break;
    finish_chunk();
    const bool is_last = std::ranges::max(corner_) == 0;
    if ((is_last || corners_.size() == 2 * copying_threads()) && !flush(dataset)) return false;
  }
  return true;
}

void ChunkWriter::finish_chunk() {
  filling_.resize(chunk_bytes_);
  if (shuffles_) {
    const std::size_t count = chunk_bytes_ / element_;
    waiting_.resize(waiting_.size() + chunk_bytes_);
    copy_strided(filling_.data(), std::span(waiting_).last(chunk_bytes_).data(),
                 {{count, element_, 1}, {element_, 1, count}}, 1);
  } else {
    waiting_.insert(waiting_.end(), filling_.begin(), filling_.end());
  }
  filling_.clear();
  corners_.push_back(corner_);
  for (std::size_t axis = chunk_.size(); axis-- > 0;) {
    corner_[axis] += chunk_[axis];
    if (corner_[axis] < lengths_[axis]) break;
    corner_[axis] = 0;
  }
}

bool ChunkWriter::flush(hid_t dataset) {
  const std::vector<std::vector<std::byte>> chunks = deflated_pieces(waiting_, chunk_bytes_);
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    if (H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, corners_[i].data(), chunks[i].size(),
                       chunks[i].data()) < 0)
      return false;
  }
  waiting_.clear();
  corners_.clear();
  return true;
}

}  // namespace ndcl::hdf5
