#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

#include "io/mat.hpp"
#include "io/mat_tree.hpp"
#include "io/variable_choice.hpp"
#include "runtime/host_memory.hpp"

namespace ndcl {
namespace {

using Version = MatContainer::Version;

/// zlib packs at most this many bytes into one, and an element is stored in at least one byte.
constexpr std::size_t best_compression = 1032;

/// Reads into the caller's memory, or into a mat_complex_split_t. matio counts in int.
bool read_values(const MatTree& tree, matvar_t& variable, std::size_t count, void* into) {
  if (tree.container().version != Version::v7_3) {
    return count <= INT_MAX && Mat_VarReadDataLinear(tree.file(), &variable, into, 0, 1, static_cast<int>(count)) == 0;
  }
  std::vector<int> start(variable.rank, 0);
  std::vector<int> stride(variable.rank, 1);
  std::vector<int> edge;
  for (const std::size_t length : std::span(variable.dims, variable.rank)) {
    if (length > INT_MAX) return false;
    edge.push_back(static_cast<int>(length));
  }
  return Mat_VarReadData(tree.file(), &variable, into, start.data(), stride.data(), edge.data()) == 0;
}

/// MAT files keep real and imaginary parts apart. The real ones are read into the end of the array
/// itself, which the interleaving, from the front, reaches only once it has used them.
template <class Real, class Stored>
bool read_complex(const MatTree& tree, matvar_t& variable, std::span<std::byte> bytes) {
  const std::size_t count = bytes.size() / (2 * sizeof(Real));
  const detail::HostMemory imaginary = detail::allocate_host(count * sizeof(Stored));
  const std::byte* const real = bytes.last(count * sizeof(Stored)).data();
  mat_complex_split_t parts{bytes.last(count * sizeof(Stored)).data(), imaginary.get()};
  if (!read_values(tree, variable, count, &parts)) return false;

  for (std::size_t i = 0; i < count; ++i) {
    std::array<Stored, 2> stored{};
    std::memcpy(&stored.front(), real + i * sizeof(Stored), sizeof(Stored));
    std::memcpy(&stored.back(), imaginary.get() + i * sizeof(Stored), sizeof(Stored));
    const std::array value{static_cast<Real>(stored[0]), static_cast<Real>(stored[1])};
    std::memcpy(&bytes[i * sizeof(value)], &value, sizeof(value));
  }
  return true;
}

bool read_array(const MatTree& tree, matvar_t& variable, NDArray& array) {
  if (array.count() == 0) return true;
  const auto view = array.overwrite<std::byte>();
  const std::span bytes(view.data(), view.size());
  if (is_complex(array.dtype())) {
    return dispatch(dtype_of_class(variable.class_type).value(), [&]<class Stored>(Stored /*unused*/) {
      if constexpr (std::is_arithmetic_v<Stored>) {
        return array.dtype() == DType::complex64 ? read_complex<float, Stored>(tree, variable, bytes)
                                                 : read_complex<double, Stored>(tree, variable, bytes);
      }
      return false;
    });
  }
  if (!read_values(tree, variable, array.count(), bytes.data())) return false;
  if (array.dtype() == DType::boolean) {
    for (std::byte& flag : bytes) flag = std::min(flag, std::byte{1});
  }
  return true;
}

}  // namespace

FileInfo inspect_mat(const std::filesystem::path& path) {
  MatioScope scope;
  const MatTree tree(path, scope);
  return {std::string(tree.container().format()), tree.list()};
}

XData load_mat(const Location& location) {
  const auto& path = location.path;
  MatioScope scope;
  const MatTree tree(path, scope);
  if (location.name.empty() && tree.is_partial()) {
    refuse_variable(path, "part of it is damaged or cannot be read by matio", tree.list());
  }
  const std::string name = location.name.empty() ? default_variable(path, tree.list()) : location.name;
  matvar_t* const variable = tree.find(name);
  if (variable == nullptr) refuse_variable(path, fmt::format("it has no variable '{}'", name), tree.list());
  const VariableInfo info = describe_variable(*variable, name);
  if (!info.dtype) {
    refuse_variable(path, fmt::format("'{}' is not a numeric array ({})", name, info.kind), tree.list());
  }

  const auto refuse = [&](const std::string& detail) {
    refuse_read(path, fmt::format("the values of '{}' are truncated or damaged{}; copy or save it again",
                                  name, detail.empty() ? "" : " (" + detail + ")"));
  };
  const MatContainer& container = tree.container();
  if (container.version == Version::v5 && info.shape.count() / best_compression > container.file_bytes) {
    refuse(fmt::format("the file is too small for {} elements", to_string(info.shape)));
  }
  NDArray array(info.shape, *info.dtype);
  const bool is_read = read_array(tree, *variable, array);
  if (const std::string error = scope.take_error(); !is_read || !error.empty()) refuse(error);
  return {std::move(array), {}, name};
}

}  // namespace ndcl
