#pragma once

#include "module.hpp"
#include "ndcl/array/array.hpp"
#include "ndcl/data/xdata.hpp"

// Between NumPy's memory and the library's.

namespace ndcl::python {

/// Dense values, in one of NumPy's two orders.
struct Data {
  XData values;
  bool is_row_major;
};

/// Those of an `ndcl.Array`, or the borrowed memory of a contiguous NumPy array. That must outlive
/// them, and gets the `geometry`. An array that lies in both orders gets the preferred one.
Data data_of(nb::handle array, const Geometry& geometry = {}, bool prefers_row_major = false);

/// The values of an `ndcl.Array`, with axis 0 varying fastest.
XData column_major(Variable& variable);

/// A contiguous NumPy array, which must outlive it.
Array borrowed_array(nb::handle array);

/// The memory of a contiguous NumPy array, to write to.
NDArray borrow_for_writing(nb::handle array);

/// An `ndcl.Array` that opens no device until it is computed with.
nb::object kept_on_host(XData values, bool is_row_major = false);
nb::object kept_on_host(Array array, std::string name);

}  // namespace ndcl::python
