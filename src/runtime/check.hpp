#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ndcl/runtime/opencl.hpp"

// The library calls the C API and checks it here. CLHPP's methods are inline and change with the
// macros of the program that links us, so their error handling is not ours to rely on.

namespace ndcl {

[[noreturn]] void fail(cl_int code, std::string_view action);

/// Throws DeviceError unless `code` is CL_SUCCESS. `action` reads like "creating a queue".
inline void check(cl_int code, std::string_view action) {
  if (code != CL_SUCCESS) fail(code, action);
}

/// Calls a clCreate function, or another that reports through its last argument.
template <class Function, class... Arguments>
auto create(std::string_view action, Function function, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  auto created = function(arguments..., &code);
  check(code, action);
  return created;
}

/// A fixed-size answer of a clGetInfo function.
template <class T, class Function, class... Keys>
T query(Function function, Keys... keys) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
  check(function(keys..., sizeof(T), &value, nullptr), "querying OpenCL");
  return value;
}

template <class T, class Function, class... Keys>
std::vector<T> query_list(Function function, Keys... keys) {
  std::size_t bytes = 0;
  check(function(keys..., 0, nullptr, &bytes), "querying OpenCL");
  std::vector<T> values(bytes / sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  if (bytes > 0) check(function(keys..., bytes, values.data(), nullptr), "querying OpenCL");
  return values;
}

template <class Function, class... Keys>
std::string query_text(Function function, Keys... keys) {
  const std::vector<char> characters = query_list<char>(function, keys...);
  std::string text(characters.begin(), characters.end());
  text.erase(text.find_last_not_of(std::string_view("\0 \n", 3)) + 1);
  return text;
}

}  // namespace ndcl
