#pragma once

#include <hdf5.h>
#include <matio.h>

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "ndcl/core/dtype.hpp"

namespace ndcl {

/// matio and HDF5 have global state. Hold one of these around every use of them: it takes the one
/// lock and gathers what they would print. A thread may nest them.
class MatioScope {
 public:
  MatioScope();
  MatioScope(const MatioScope&) = delete;
  MatioScope& operator=(const MatioScope&) = delete;
  ~MatioScope();

  /// The first error since the last call, on one line; empty if there was none.
  std::string take_error();

 private:
  std::scoped_lock<std::recursive_mutex> lock_;
  std::string error_;
  std::string* outer_error_;
  H5E_auto2_t hdf5_handler_ = nullptr;
  void* hdf5_handler_data_ = nullptr;
};

struct MatioDeleter {
  void operator()(mat_t* file) const { Mat_Close(file); }
  void operator()(matvar_t* variable) const { Mat_VarFree(variable); }
};
using MatFile = std::unique_ptr<mat_t, MatioDeleter>;
using MatVariable = std::unique_ptr<matvar_t, MatioDeleter>;

struct MatType {
  DType dtype;
  matio_classes matlab_class;
  matio_types stored_as;
};

/// How one component of a type is stored.
MatType mat_type_of(DType dtype);

/// The type of one component of a numeric class.
std::optional<DType> dtype_of_class(matio_classes matlab_class);

/// The same for a value of `matio_types`.
std::optional<DType> dtype_stored_as(std::size_t code);

}  // namespace ndcl
