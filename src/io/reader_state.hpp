#pragma once

#include <mutex>

#include "io/formats.hpp"
#include "ndcl/io/array_reader.hpp"

namespace ndcl::detail {

struct ReaderState {
  static ReaderState& of(const ArrayReader& reader) { return *reader.state_; }

  /// Ready to be read, which for some formats means opened once more.
  StoredArray open();

  Location location;
  LoadOptions options;
  ArrayInfo info;
  /// See StoredArray.
  MemoryOrder best_order;
  /// What OpenCLIPER's layout keeps beside it.
  std::vector<std::string> companions;
  /// See StoredArray.
  std::vector<Location> sources;
  /// Set if it is in memory.
  std::optional<XData> data;

  std::mutex mutex;
  std::optional<StoredArray> stored;
};

}  // namespace ndcl::detail
