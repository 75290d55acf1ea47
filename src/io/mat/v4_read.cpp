// MAT v4, through matio.

#include <array>
#include <climits>

#include "io/elements.hpp"
#include "io/mat/matio.hpp"
#include "io/mat/node.hpp"
#include "io/mat/sparse.hpp"

namespace ndcl {
namespace {

struct OpenFile {
  MatFile file;
  std::vector<MatVariable> roots;
};

VariableInfo describe(const matvar_t& variable) {
  const std::span<const std::size_t> lengths(variable.dims,
                                             variable.dims == nullptr ? 0 : variable.rank);
  if (variable.class_type == MAT_C_CHAR) return describe_other(lengths, "text");
  // The format has no other class than double, however it stores the numbers.
  const VariableInfo info =
      describe_numeric(lengths, DType::float64, false, variable.isComplex != 0);
  return variable.class_type == MAT_C_SPARSE ? as_sparse(info) : info;
}

/// Reads into the caller's memory, or into a mat_complex_split_t. matio counts in int.
bool read_values(mat_t* file, matvar_t* variable, std::size_t first, std::size_t count,
                 void* into) {
  return first + count <= INT_MAX &&
         Mat_VarReadDataLinear(file, variable, into, static_cast<int>(first), 1,
                               static_cast<int>(count)) == 0;
}

/// These files keep real and imaginary parts apart. The real ones are read into the array itself.
bool read_complex(mat_t* file, matvar_t* variable, std::size_t first, std::span<std::byte> bytes) {
  std::vector<double> imaginary(bytes.size() / (2 * sizeof(double)));
  mat_complex_split_t parts{bytes.last(bytes.size() / 2).data(), imaginary.data()};
  if (!read_values(file, variable, first, imaginary.size(), &parts)) return false;
  // GCC would build a std::complex on the stack, and stall on reading it back.
  widen_in_place<double>(bytes, [others = imaginary.data()](double part, std::size_t index) {
    return std::array{part, others[index]};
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

bool read_sparse(const matvar_t* variable, DType dtype, std::span<std::byte> bytes) {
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
  return is_complex(dtype)
             ? read_complex(file, variable, first, bytes)
             : read_values(file, variable, first, bytes.size() / size_of(dtype), bytes.data());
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

MatNode node_of(const std::shared_ptr<OpenFile>& open, matvar_t* variable) {
  const bool is_sparse = variable->class_type == MAT_C_SPARSE;
  // The shape of a sparse matrix is among its values.
  if (is_sparse) Mat_VarReadDataAll(open->file.get(), variable);
  MatNode node{describe(*variable)};
  node.info.name = variable->name == nullptr ? "" : variable->name;
  if (!node.info.dtype) return node;
  const ArraySpec spec{node.info.shape, *node.info.dtype};
  if (is_sparse) {
    node.read = [open, variable, spec](std::span<std::byte> bytes) {
      return read_sparse(variable, spec.dtype, bytes);
    };
  } else {
    node.read_part = [open, variable, spec](const Part& part, std::byte* slab) {
      return read_runs(open->file.get(), variable, spec, part, slab);
    };
  }
  return node;
}

}  // namespace

std::vector<MatNode> read_v4_nodes(const std::filesystem::path& path) {
  const auto open = std::make_shared<OpenFile>();
  open->file.reset(Mat_Open(path.c_str(), MAT_ACC_RDONLY));
  while (open->file) {
    MatVariable root(Mat_VarReadNextInfo(open->file.get()));
    if (!root) break;
    open->roots.push_back(std::move(root));
  }
  MatLimits(path).admit(open->roots.size(), 0);
  std::vector<MatNode> nodes;
  nodes.reserve(open->roots.size());
  for (const MatVariable& root : open->roots) nodes.push_back(node_of(open, root.get()));
  return nodes;
}

}  // namespace ndcl
