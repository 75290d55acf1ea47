// MAT v4 to v7, through matio.

#include <array>
#include <climits>
#include <cstring>

#include "io/mat_node.hpp"
#include "io/matio.hpp"
#include "runtime/host_memory.hpp"

namespace ndcl {
namespace {

struct OpenFile {
  MatFile file;
  std::vector<MatVariable> roots;
};

std::string_view kind_of(matio_classes matlab_class) {
  // clang-format off
  switch (matlab_class) {
    case MAT_C_CELL: return "cell";
    case MAT_C_STRUCT: return "struct";
    case MAT_C_CHAR: return "text";
    case MAT_C_SPARSE: return "sparse matrix";
    case MAT_C_FUNCTION: return "function handle";
    default: return "object";
  }
  // clang-format on
}

VariableInfo describe(const matvar_t& variable) {
  const std::span<const std::size_t> lengths(variable.dims,
                                             variable.dims == nullptr ? 0 : variable.rank);
  // matio gives an unset cell or field, MATLAB's [], a class of its own.
  if (variable.class_type == MAT_C_EMPTY &&
      (lengths.empty() || std::ranges::count(lengths, 0) > 0)) {
    return {"", {0, 0}, DType::float64, "numeric"};
  }
  const std::optional<DType> component = dtype_of_class(variable.class_type);
  return component ? describe_numeric(lengths, *component, variable.isLogical != 0,
                                      variable.isComplex != 0)
                   : describe_other(lengths, kind_of(variable.class_type));
}

/// Reads into the caller's memory, or into a mat_complex_split_t. matio counts in int.
bool read_values(mat_t* file, matvar_t* variable, std::size_t count, void* into) {
  return count <= INT_MAX &&
         Mat_VarReadDataLinear(file, variable, into, 0, 1, static_cast<int>(count)) == 0;
}

/// These files keep real and imaginary parts apart. The real ones are read into the end of the
/// array itself, which the interleaving, from the front, reaches only once it has used them.
template <class Real, class Stored>
bool read_complex(mat_t* file, matvar_t* variable, std::span<std::byte> bytes) {
  const std::size_t count = bytes.size() / (2 * sizeof(Real));
  const detail::HostMemory imaginary = detail::allocate_host(count * sizeof(Stored));
  std::byte* const real = bytes.last(count * sizeof(Stored)).data();
  mat_complex_split_t parts{real, imaginary.get()};
  if (!read_values(file, variable, count, &parts)) return false;

  for (std::size_t i = 0; i < count; ++i) {
    std::array<Stored, 2> stored{};
    std::memcpy(&stored.front(), real + i * sizeof(Stored), sizeof(Stored));
    std::memcpy(&stored.back(), imaginary.get() + i * sizeof(Stored), sizeof(Stored));
    const std::array value{static_cast<Real>(stored[0]), static_cast<Real>(stored[1])};
    std::memcpy(&bytes[i * sizeof(value)], &value, sizeof(value));
  }
  return true;
}

bool read_array(mat_t* file, matvar_t* variable, DType dtype, std::span<std::byte> bytes) {
  if (!is_complex(dtype))
    return read_values(file, variable, bytes.size() / size_of(dtype), bytes.data());
  return dispatch(
      dtype_of_class(variable->class_type).value(), [&]<class Stored>(Stored /*unused*/) {
        if constexpr (std::is_arithmetic_v<Stored>) {
          return dtype == DType::complex64 ? read_complex<float, Stored>(file, variable, bytes)
                                           : read_complex<double, Stored>(file, variable, bytes);
        }
        return false;
      });
}

MatNode node_of(const std::shared_ptr<OpenFile>& open, matvar_t* variable, MatLimits& limits,
                std::size_t depth) {
  if (variable == nullptr) return {describe_other({}, unreadable_kind)};
  limits.admit(1, depth);
  MatNode node{describe(*variable)};
  if (const auto dtype = node.info.dtype) {
    node.read = [=](std::span<std::byte> bytes) {
      return read_array(open->file.get(), variable, *dtype, bytes);
    };
  }
  if (variable->class_type == MAT_C_STRUCT) {
    for (const char* field :
         std::span(Mat_VarGetStructFieldnames(variable), Mat_VarGetNumberOfFields(variable))) {
      node.fields.emplace_back(field);
    }
  }
  if ((variable->class_type == MAT_C_CELL || !node.fields.empty()) && variable->data != nullptr) {
    for (matvar_t* child :
         std::span(static_cast<matvar_t**>(variable->data), variable->nbytes / sizeof(void*))) {
      node.children.push_back(node_of(open, child, limits, depth + 1));
    }
  }
  return node;
}

}  // namespace

std::vector<MatNode> read_classic_nodes(const std::filesystem::path& path) {
  const auto open = std::make_shared<OpenFile>();
  open->file.reset(Mat_Open(path.c_str(), MAT_ACC_RDONLY));
  MatLimits limits(path);
  std::vector<MatNode> nodes;
  while (MatVariable root{open->file ? Mat_VarReadNextInfo(open->file.get()) : nullptr}) {
    nodes.push_back(node_of(open, root.get(), limits, 0));
    nodes.back().info.name = root->name == nullptr ? "(unnamed)" : root->name;
    open->roots.push_back(std::move(root));
  }
  return nodes;
}

}  // namespace ndcl
