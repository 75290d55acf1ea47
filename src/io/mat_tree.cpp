#include "io/mat_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "io/location.hpp"
#include "io/variable_path.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::size_t max_nesting = 100;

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

std::span<char* const> fields_of(matvar_t& variable) {
  if (variable.class_type != MAT_C_STRUCT) return {};
  return {Mat_VarGetStructFieldnames(&variable), Mat_VarGetNumberOfFields(&variable)};
}

/// A cell's contents, or each struct element's fields in turn. Some may be null.
std::span<matvar_t* const> children_of(const matvar_t& variable) {
  const bool is_container = variable.class_type == MAT_C_STRUCT || variable.class_type == MAT_C_CELL;
  if (!is_container || variable.data == nullptr) return {};
  return {static_cast<matvar_t* const*>(variable.data), variable.nbytes / sizeof(matvar_t*)};
}

/// False if the nesting is too deep.
bool list_into(std::vector<VariableInfo>& list, matvar_t& variable, const std::string& name, std::size_t depth) {
  if (depth > max_nesting) return false;
  list.push_back(describe_variable(variable, name));
  const auto fields = fields_of(variable);
  const auto children = children_of(variable);
  for (std::size_t i = 0; i < children.size(); ++i) {
    if (children[i] == nullptr) continue;
    const std::string child =
        fields.empty()                     ? fmt::format("{}{{{}}}", name, i + 1)
        : children.size() == fields.size() ? fmt::format("{}.{}", name, fields[i])
                                           : fmt::format("{}({}).{}", name, i / fields.size() + 1, fields[i % fields.size()]);
    if (!list_into(list, *children[i], child, depth + 1)) return false;
  }
  return true;
}

std::optional<std::size_t> linear_index(const Shape& shape, const Position& indices) {
  try {
    return indices.size() == 1 ? Shape{shape.count()}.index_of(indices) : shape.index_of(indices);
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

}  // namespace

VariableInfo describe_variable(const matvar_t& variable, std::string name) {
  VariableInfo info{std::move(name), {}, std::nullopt, std::string(kind_of(variable.class_type))};
  std::span<const std::size_t> lengths(variable.dims, variable.dims == nullptr ? 0 : variable.rank);
  while (lengths.size() > Shape::max_rank && lengths.back() == 1) lengths = lengths.first(lengths.size() - 1);
  try {
    info.shape = Shape(lengths);
  } catch (const UsageError&) {
    info.kind = "array beyond 16 axes or 2^56 elements";
    return info;
  }

  // matio gives an unset cell or field, MATLAB's [], a class of its own.
  const bool is_unset = variable.class_type == MAT_C_EMPTY && (lengths.empty() || info.shape.count() == 0);
  if (is_unset) info.shape = {0, 0};
  info.dtype = is_unset ? DType::float64 : dtype_of_class(variable.class_type);
  if (!info.dtype) return info;
  info.kind = "numeric";
  if (variable.isLogical != 0 && size_of(*info.dtype) == 1) info.dtype = DType::boolean;
  if (variable.isComplex != 0) {
    const bool fits_single = info.dtype == DType::float32 || size_of(*info.dtype) <= 2;
    info.dtype = fits_single ? DType::complex64 : DType::complex128;
  }
  return info;
}

MatTree::MatTree(const std::filesystem::path& path, MatioScope& scope)
    : path_(path), container_(path), file_(Mat_Open(path.c_str(), MAT_ACC_RDONLY)) {
  const bool is_hdf5 = container_.version == MatContainer::Version::v7_3;
  if (const std::string error = scope.take_error(); !file_ || !error.empty()) {
    refuse_read(path, fmt::format("it is truncated or damaged{} ({}); copy or save it again",
                                  is_hdf5 ? ", or another program is writing it" : "", error));
  }
  while (MatVariable root{Mat_VarReadNextInfo(file_.get())}) roots_.push_back(std::move(root));
  const bool has_failed = !scope.take_error().empty();
  is_partial_ = is_hdf5 ? has_failed : roots_.size() < container_.variables.size();
}

std::vector<VariableInfo> MatTree::list() const {
  std::vector<VariableInfo> list;
  for (const MatVariable& root : roots_) {
    // The last variable of a file with objects is nameless, and holds their state.
    if (root->name != nullptr && *root->name == '\0') continue;
    if (!list_into(list, *root, root->name == nullptr ? "(unnamed)" : root->name, 0)) {
      refuse_read(path_, fmt::format("its structs and cells nest deeper than {}", max_nesting));
    }
  }
  if (is_partial_) list.push_back({"(rest of file)", {}, std::nullopt, "damaged or unsupported data"});
  return list;
}

matvar_t* MatTree::find(const std::string& name) const {
  const auto root_named = [this](const std::string& wanted) {
    const auto found = std::ranges::find_if(roots_, [&](const MatVariable& root) {
      return root->name != nullptr && root->name == wanted;
    });
    return found == roots_.end() ? nullptr : found->get();
  };
  // Programs other than MATLAB write names with dots and brackets in them.
  if (matvar_t* const root = root_named(name)) return root;

  const std::vector<PathStep> steps = parse_variable_path(name);
  matvar_t* variable = root_named(steps.front().field);
  for (auto step = steps.begin() + 1; variable != nullptr && step != steps.end(); ++step) {
    const auto fields = fields_of(*variable);
    const Shape shape = describe_variable(*variable, "").shape;
    std::optional<std::size_t> child;
    if (step->kind == PathStep::Kind::cell) {
      if (variable->class_type == MAT_C_CELL) child = linear_index(shape, step->indices);
    } else {
      auto element = shape.count() == 1 ? std::optional<std::size_t>(0) : std::nullopt;
      if (step->kind == PathStep::Kind::element) element = linear_index(shape, (step++)->indices);
      if (!element || step == steps.end() || step->kind != PathStep::Kind::field) return nullptr;
      const auto field = std::find(fields.begin(), fields.end(), step->field);
      if (field != fields.end()) child = *element * fields.size() + (field - fields.begin());
    }
    const auto children = children_of(*variable);
    variable = child && *child < children.size() ? children[*child] : nullptr;
  }
  return variable;
}

}  // namespace ndcl
