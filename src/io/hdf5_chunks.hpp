#pragma once

#include <span>
#include <vector>

#include "io/hdf5.hpp"

namespace ndcl::hdf5 {

/// Deflates the chunks of a dataset on several threads, which HDF5's own filter does not.
class ChunkWriter {
 public:
  /// For a dataset with axes and elements. Shuffling keeps like bytes of the elements together.
  ChunkWriter(std::vector<hsize_t> lengths, DType dtype, bool shuffles);

  /// Of the dataset that is about to be made.
  void set_layout(hid_t layout) const;

  /// Takes the next elements, with the last axis varying fastest. Says whether all went well.
  [[nodiscard]] bool append(hid_t dataset, std::span<const std::byte> bytes);

 private:
  void finish_chunk();
  bool flush(hid_t dataset);

  std::vector<hsize_t> lengths_;
  /// Each is a range of the elements.
  std::vector<hsize_t> chunk_;
  std::size_t element_;
  std::size_t chunk_bytes_;
  bool shuffles_;
  /// Where the chunk that is being filled starts.
  std::vector<hsize_t> corner_;
  std::vector<std::byte> filling_;
  /// Full chunks that are not written yet.
  std::vector<std::vector<hsize_t>> corners_;
  std::vector<std::byte> waiting_;
};

}  // namespace ndcl::hdf5
