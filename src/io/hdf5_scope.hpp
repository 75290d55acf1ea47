#pragma once

#include <mutex>
#include <string>

namespace ndcl {

/// HDF5 has global state. Hold one of these around every use of it, or of a MAT file: it takes the
/// one lock and gathers what HDF5 would print. A thread may nest them.
class Hdf5Scope {
 public:
  Hdf5Scope();
  Hdf5Scope(const Hdf5Scope&) = delete;
  Hdf5Scope& operator=(const Hdf5Scope&) = delete;
  ~Hdf5Scope();

  /// The first error since the last call; empty if there was none.
  std::string take_error();

 private:
  std::scoped_lock<std::recursive_mutex> lock_;
  std::string error_;
  void (*outer_handler_)() = nullptr;
  void* outer_handler_data_ = nullptr;
};

}  // namespace ndcl
