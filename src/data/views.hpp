#pragma once

#include "ndcl/data/ndarray.hpp"

namespace ndcl::detail {

/// Arrays that share another's storage.
struct Views {
  /// All of an array.
  static NDArray whole(const NDArray& array) {
    NDArray view = start_of(array, array.spec());
    view.may_have_longer_buffer_ = array.may_have_longer_buffer_;
    return view;
  }

  /// The same, for reading.
  static NDArray of(const NDArray& array) {
    NDArray view = whole(array);
    view.is_read_only_ = true;
    return view;
  }

  /// The first bytes of a scratch array, as any shape and type. Kernels get its whole buffer, since
  /// changing between sub-buffers would allocate.
  static NDArray start_of(const NDArray& array, const ArraySpec& spec) {
    NDArray view;
    view.spec_ = spec;
    if (spec.bytes() > 0) view.storage_ = array.storage_;
    view.offset_ = array.offset_;
    view.is_read_only_ = array.is_read_only_;
    view.may_have_longer_buffer_ = true;
    return view;
  }
};

}  // namespace ndcl::detail
