#pragma once

#include <mex.h>

#include <string>

#include "ndcl/data/ndarray.hpp"

namespace ndcl::matlab {

/// An argument is not of a kind that the function takes.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

bool is_text(const mxArray* value);
std::string text_of(const mxArray* value);

/// It borrows the memory if it can, so the argument must outlive it. Throws InputError, naming
/// `role`, for what is not numeric or logical.
NDArray array_of(const mxArray* value, const std::string& role);

/// An array of the workspace that is yet to be filled.
class Result {
 public:
  explicit Result(const ArraySpec& spec);

  /// Where to put the values: in its own memory if ndcl can write to that.
  [[nodiscard]] NDArray target() const;
  /// Takes the array that `target` gave, once that has the values.
  [[nodiscard]] mxArray* finish(const NDArray& values) const;

 private:
  ArraySpec spec_;
  mxArray* array_;
};

}  // namespace ndcl::matlab
