// MAT v4 to v7, through matio.

#include <array>
#include <climits>

#include "io/elements.hpp"
#include "io/mat_node.hpp"
#include "io/mat_sparse.hpp"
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
  if (variable.class_type == MAT_C_SPARSE) {
    const DType component = variable.isLogical != 0 ? DType::uint8 : DType::float64;
    return as_sparse(
        describe_numeric(lengths, component, variable.isLogical != 0, variable.isComplex != 0));
  }
  const std::optional<DType> component = dtype_of_class(variable.class_type);
  return component ? describe_numeric(lengths, *component, variable.isLogical != 0,
                                      variable.isComplex != 0)
                   : describe_other(lengths, kind_of(variable.class_type));
}

/// Reads into the caller's memory, or into a mat_complex_split_t. matio counts in int.
bool read_values(mat_t* file, matvar_t* variable, std::size_t first, std::size_t count,
                 void* into) {
  return first + count <= INT_MAX &&
         Mat_VarReadDataLinear(file, variable, into, static_cast<int>(first), 1,
                               static_cast<int>(count)) == 0;
}

/// These files keep real and imaginary parts apart. The real ones are read into the array itself.
template <class Real, class Stored>
bool read_complex(mat_t* file, matvar_t* variable, std::size_t first, std::span<std::byte> bytes) {
  const std::size_t count = bytes.size() / (2 * sizeof(Real));
  const detail::HostMemory imaginary = detail::allocate_host(count * sizeof(Stored));
  std::byte* const real = bytes.last(count * sizeof(Stored)).data();
  mat_complex_split_t parts{real, imaginary.get()};
  if (!read_values(file, variable, first, count, &parts)) return false;

  const auto* const others = reinterpret_cast<const Stored*>(imaginary.get());
  // GCC would build a std::complex on the stack, and stall on reading it back.
  widen_in_place<Stored>(bytes, [others](Stored part, std::size_t index) {
    return std::array{static_cast<Real>(part), static_cast<Real>(others[index])};
  });
  return true;
}

std::vector<double> parts_at(const void* parts, std::size_t count, DType stored) {
  return dispatch(stored, [&]<class T>(T /*unused*/) {
    if constexpr (std::is_arithmetic_v<T>) {
      const auto* const first = static_cast<const T*>(parts);
      if (first != nullptr) return std::vector<double>(first, first + count);
    }
    return std::vector<double>();
  });
}

bool read_sparse(mat_t* file, matvar_t* variable, DType dtype, std::span<std::byte> bytes) {
  if (variable->data == nullptr && Mat_VarReadDataAll(file, variable) != 0) return false;
  const auto* const sparse = static_cast<const mat_sparse_t*>(variable->data);
  const std::optional<DType> stored = dtype_stored_as(variable->data_type);
  if (sparse == nullptr) return false;
  SparseColumns columns{{sparse->jc, sparse->jc + sparse->njc},
                        {sparse->ir, sparse->ir + sparse->nir}};
  if (stored && sparse->data != nullptr) {
    const auto parts = is_complex(dtype) ? *static_cast<const mat_complex_split_t*>(sparse->data)
                                         : mat_complex_split_t{sparse->data, nullptr};
    const std::vector<double> real = parts_at(parts.Re, sparse->ndata, *stored);
    const std::vector<double> imaginary = parts_at(parts.Im, sparse->ndata, *stored);
    columns.values.assign(real.begin(), real.end());
    for (std::size_t i = 0; i < imaginary.size(); ++i) columns.values.at(i).imag(imaginary[i]);
  }
  return columns.expand({{variable->dims[0], variable->dims[1]}, dtype}, bytes);
}

bool read_dense(mat_t* file, matvar_t* variable, DType dtype, std::size_t first,
                std::span<std::byte> bytes) {
  if (!is_complex(dtype))
    return read_values(file, variable, first, bytes.size() / size_of(dtype), bytes.data());
  return dispatch(dtype_of_class(variable->class_type).value(),
                  [&]<class Stored>(Stored /*unused*/) {
                    if constexpr (std::is_arithmetic_v<Stored>) {
                      return dtype == DType::complex64
                                 ? read_complex<float, Stored>(file, variable, first, bytes)
                                 : read_complex<double, Stored>(file, variable, first, bytes);
                    }
                    return false;
                  });
}

bool read_runs(mat_t* file, matvar_t* variable, const ArraySpec& spec, const Part& part,
               std::byte* slab) {
  // Imaginary parts pass through a buffer, which this keeps small.
  constexpr std::size_t chunk = std::size_t{1} << 17;
  const std::size_t element = size_of(spec.dtype);
  bool is_read = true;
  for_each_run(spec.shape, part, [&](Run run) {
    const std::size_t most = is_complex(spec.dtype) ? chunk : run.length;
    for (std::size_t at = 0; is_read && at < run.length; at += most) {
      is_read = read_dense(
          file, variable, spec.dtype, run.in_array + at,
          {slab + (run.in_slab + at) * element, std::min(most, run.length - at) * element});
    }
  });
  return is_read;
}

/// What the nodes of one variable have in common.
struct Root {
  std::shared_ptr<OpenFile> open;
  /// Its length, in which an element takes at least a byte.
  std::size_t room;
  bool is_compressed;
};

void add_reader(MatNode& node, const Root& root, matvar_t* variable, const ArraySpec& spec) {
  const bool is_sparse = variable->class_type == MAT_C_SPARSE;
  node.promises_too_much = !is_sparse && spec.shape.count() > root.room;
  if (is_sparse || root.is_compressed) {
    node.read = [=, open = root.open](std::span<std::byte> bytes) {
      return is_sparse ? read_sparse(open->file.get(), variable, spec.dtype, bytes)
                       : read_dense(open->file.get(), variable, spec.dtype, 0, bytes);
    };
    return;
  }
  node.read_part = [=, open = root.open](const Part& part, std::byte* slab) {
    return read_runs(open->file.get(), variable, spec, part, slab);
  };
}

MatNode node_of(const Root& root, matvar_t* variable, MatLimits& limits, std::size_t depth) {
  if (variable == nullptr) return {describe_other({}, unreadable_kind)};
  limits.admit(1, depth);
  MatNode node{describe(*variable)};
  if (node.info.dtype) add_reader(node, root, variable, {node.info.shape, *node.info.dtype});
  if (variable->class_type == MAT_C_STRUCT) {
    for (const char* field :
         std::span(Mat_VarGetStructFieldnames(variable), Mat_VarGetNumberOfFields(variable))) {
      node.fields.emplace_back(field);
    }
  }
  if ((variable->class_type == MAT_C_CELL || !node.fields.empty()) && variable->data != nullptr) {
    for (matvar_t* child :
         std::span(static_cast<matvar_t**>(variable->data), variable->nbytes / sizeof(void*))) {
      node.children.push_back(node_of(root, child, limits, depth + 1));
    }
  }
  return node;
}

}  // namespace

std::vector<MatNode> read_classic_nodes(const std::filesystem::path& path,
                                        const MatContainer& container) {
  const bool is_v4 = container.version == MatContainer::Version::v4;
  const auto open = std::make_shared<OpenFile>();
  open->file.reset(Mat_Open(path.c_str(), MAT_ACC_RDONLY));
  while (open->file && (is_v4 || open->roots.size() < container.variables.size())) {
    MatVariable root(Mat_VarReadNextInfo(open->file.get()));
    if (!root) break;
    open->roots.push_back(std::move(root));
  }

  MatLimits limits(path);
  std::vector<MatNode> nodes;
  for (const MatVariable& root : open->roots) {
    // v4 keeps the shape of a sparse matrix among its values.
    if (is_v4 && root->class_type == MAT_C_SPARSE) Mat_VarReadDataAll(open->file.get(), root.get());
    const auto stored =
        is_v4 ? MatContainer::Variable{0, 0, SIZE_MAX} : container.variables[nodes.size()];
    nodes.push_back(
        node_of({open, stored.unpacked_bytes, root->compression != MAT_COMPRESSION_NONE},
                root.get(), limits, 0));
    nodes.back().info.name = root->name == nullptr ? stored.name : root->name;
  }
  return nodes;
}

}  // namespace ndcl
