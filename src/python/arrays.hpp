#pragma once

#include <nanobind/nanobind.h>

#include <memory>

#include "ndcl/data/xdata.hpp"

namespace ndcl::python {

namespace nb = nanobind;

/// What an `ndcl.Array` holds. Its values never change, so that threads and views may share them.
struct Data {
  Data(XData given, bool has_row_order);

  std::shared_ptr<const XData> values;
  bool is_row_major;
};

/// A Data as it is, or one that borrows the memory of a contiguous NumPy array. That must outlive
/// it. An array that lies in both orders gets the `preferred` one.
Data data_of(nb::handle array, const Geometry& geometry = {}, bool prefers_row_major = false);

/// The memory of a contiguous NumPy array, to write to.
NDArray borrow_for_writing(nb::handle array);

nb::tuple tuple_of(const Shape& shape);

void bind_arrays(nb::module_& module);

}  // namespace ndcl::python
