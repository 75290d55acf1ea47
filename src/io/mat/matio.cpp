#include "io/mat/matio.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace ndcl {
namespace {

constexpr std::array<MatType, 10> mat_types{{{DType::int8, MAT_C_INT8, MAT_T_INT8},
                                             {DType::int16, MAT_C_INT16, MAT_T_INT16},
                                             {DType::int32, MAT_C_INT32, MAT_T_INT32},
                                             {DType::int64, MAT_C_INT64, MAT_T_INT64},
                                             {DType::uint8, MAT_C_UINT8, MAT_T_UINT8},
                                             {DType::uint16, MAT_C_UINT16, MAT_T_UINT16},
                                             {DType::uint32, MAT_C_UINT32, MAT_T_UINT32},
                                             {DType::uint64, MAT_C_UINT64, MAT_T_UINT64},
                                             {DType::float32, MAT_C_SINGLE, MAT_T_SINGLE},
                                             {DType::float64, MAT_C_DOUBLE, MAT_T_DOUBLE}}};

// matio's callback takes no context, so these two are as global as matio is.
std::recursive_mutex matio_mutex;
std::string* first_error = nullptr;

/// Text is char or const char, by matio's version.
template <class Text>
void note_message(int level, Text* message) {
  const bool is_error = (level & ((MATIO_LOG_LEVEL_ERROR) | (MATIO_LOG_LEVEL_CRITICAL))) != 0;
  if (!is_error || message == nullptr || first_error == nullptr || !first_error->empty()) return;
  // Of HDF5's four lines, the last says what went wrong.
  const std::string_view text = message;
  const std::size_t minor = text.rfind("minor: ");
  *first_error =
      minor == std::string_view::npos ? text.substr(0, text.find('\n')) : text.substr(minor + 7);
}

}  // namespace

MatioScope::MatioScope() : lock_(matio_mutex), outer_error_(std::exchange(first_error, &error_)) {
  H5Eget_auto2(H5E_DEFAULT, &hdf5_handler_, &hdf5_handler_data_);
  Mat_LogInitFunc("ndcl", note_message);
}

MatioScope::~MatioScope() {
  first_error = outer_error_;
  H5Eset_auto2(H5E_DEFAULT, hdf5_handler_, hdf5_handler_data_);
}

std::string MatioScope::take_error() {
  return std::exchange(error_, {});
}

MatType mat_type_of(DType dtype) {
  return *std::ranges::find(mat_types, dtype == DType::boolean ? DType::uint8 : real_of(dtype),
                            &MatType::dtype);
}

std::optional<DType> dtype_of_class(matio_classes matlab_class) {
  const auto* const found = std::ranges::find(mat_types, matlab_class, &MatType::matlab_class);
  return found == mat_types.end() ? std::nullopt : std::optional(found->dtype);
}

std::optional<DType> dtype_stored_as(std::size_t code) {
  const auto* const found = std::ranges::find(mat_types, code, &MatType::stored_as);
  return found == mat_types.end() ? std::nullopt : std::optional(found->dtype);
}

}  // namespace ndcl
