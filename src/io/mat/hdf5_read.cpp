// MAT v7.3, which is HDF5 with attributes that name the classes.

#include <algorithm>
#include <array>
#include <memory>

#include "io/hdf5.hpp"
#include "io/input_file.hpp"
#include "io/mat/node.hpp"
#include "io/mat/sparse.hpp"

namespace ndcl {
namespace {

using hdf5::count_of;
using hdf5::Id;
using hdf5::promises_too_much;

bool has_attribute(hid_t object, const char* name) {
  return H5Aexists(object, name) > 0;
}

/// Empty if it has none.
std::string class_of(hid_t object) {
  if (!has_attribute(object, "MATLAB_class")) return "";
  const Id attribute = H5Aopen(object, "MATLAB_class", H5P_DEFAULT);
  const Id type = H5Aget_type(attribute);
  if (H5Tget_class(type) != H5T_STRING ||
      H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))) != 1)
    return "?";
  if (H5Tis_variable_str(type) > 0) {
    char* text = nullptr;
    H5Aread(attribute, type, static_cast<void*>(&text));
    const std::unique_ptr<char, decltype(&H5free_memory)> owned(text, H5free_memory);
    return text == nullptr ? "?" : text;
  }
  std::string text(H5Tget_size(type), '\0');
  H5Aread(attribute, type, text.data());
  return text.substr(0, text.find('\0'));
}

std::vector<std::string> names_in(hid_t group) {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names);
  return names;
}

/// In MATLAB's order, which is the reverse of HDF5's. An empty array holds its lengths as data.
std::vector<std::size_t> lengths_of(hid_t dataset) {
  const Id space = H5Dget_space(dataset);
  std::vector<hsize_t> lengths(std::max(H5Sget_simple_extent_ndims(space), 0));
  H5Sget_simple_extent_dims(space, lengths.data(), nullptr);
  std::ranges::reverse(lengths);
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  if (has_attribute(dataset, "MATLAB_empty") && count > 0 && count <= H5S_MAX_RANK) {
    lengths.assign(count, 0);
    H5Dread(dataset, H5T_NATIVE_HSIZE, H5S_ALL, H5S_ALL, H5P_DEFAULT, lengths.data());
  }
  return {lengths.begin(), lengths.end()};
}

std::optional<DType> component_of(std::string_view matlab_class) {
  if (matlab_class == "logical") return DType::uint8;
  if (matlab_class == "canonical empty") return DType::float64;
  for (DType dtype = DType::int8; !is_complex(dtype); dtype = DType{static_cast<int>(dtype) + 1}) {
    if (matlab_class == hdf5::matlab_class_of(dtype)) return dtype;
  }
  return std::nullopt;
}

std::string_view kind_of(std::string_view matlab_class) {
  if (matlab_class == "cell") return "cell";
  if (matlab_class == "struct") return "struct";
  if (matlab_class == "char") return "text";
  return matlab_class == "function_handle" ? "function handle"
         : matlab_class.empty()            ? unreadable_kind
                                           : "object";
}

bool has_parts(hid_t dataset) {
  return H5Tget_class(Id(H5Dget_type(dataset))) == H5T_COMPOUND;
}

bool has_member(hid_t group, const char* name) {
  return H5Lexists(group, name, H5P_DEFAULT) > 0;
}

bool read_selection(hid_t dataset, DType dtype, hid_t in_memory, hid_t in_file, void* into) {
  if (is_complex(dtype)) {
    const Id stored = H5Dget_type(dataset);
    if (H5Tget_member_index(stored, "real") < 0 || H5Tget_member_index(stored, "imag") < 0)
      return false;
  }
  return H5Dread(dataset, Id(hdf5::new_type(dtype)), in_memory, in_file, H5P_DEFAULT, into) >= 0;
}

bool read_hyperslab(hid_t dataset, const ArraySpec& spec, const Part& part, std::byte* slab) {
  if (count_of(dataset) != spec.shape.count()) return false;
  if (part.shape == spec.shape && part.slab == spec.shape)
    return read_selection(dataset, spec.dtype, H5S_ALL, H5S_ALL, slab);
  const Id in_file = H5Dget_space(dataset);
  const int rank = H5Sget_simple_extent_ndims(in_file);
  const auto reversed = [rank](const auto& of_axis) {
    std::vector<hsize_t> values;
    for (std::size_t axis = rank; axis-- > 0;) values.push_back(of_axis(axis));
    return values;
  };
  const auto select = [&](hid_t space, const std::vector<hsize_t>& start) {
    const auto lengths = reversed([&](std::size_t axis) { return part.shape[axis]; });
    return H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, lengths.data(),
                               nullptr) >= 0;
  };
  const Id in_memory = H5Screate_simple(
      rank, reversed([&](std::size_t axis) { return part.slab[axis]; }).data(), nullptr);
  const auto in_array = [&](std::size_t axis) {
    return axis < Shape::max_rank ? part.start[axis] : 0;
  };
  const auto in_slab = [&](std::size_t axis) {
    return part.offset / part.slab.stride(axis) % part.slab[axis];
  };
  return select(in_file, reversed(in_array)) && select(in_memory, reversed(in_slab)) &&
         read_selection(dataset, spec.dtype, in_memory, in_file, slab);
}

/// Empty if it is absent, as a matrix of zeros has it, or cannot be read.
template <class T>
std::vector<T> read_member(hid_t group, const char* name) {
  if (!has_member(group, name)) return {};
  const Id dataset = H5Dopen2(group, name, H5P_DEFAULT);
  if (promises_too_much(dataset) || !hdf5::finds_every_chunk(dataset)) return {};
  std::vector<T> values(count_of(dataset));
  if (!read_selection(dataset, dtype_of<T>, H5S_ALL, H5S_ALL, values.data())) return {};
  return values;
}

VariableInfo describe_sparse(hid_t group, DType component, bool is_logical) {
  std::array<std::size_t, 2> lengths{0, count_of(Id(H5Dopen2(group, "jc", H5P_DEFAULT))) - 1};
  const Id rows = H5Aopen(group, "MATLAB_sparse", H5P_DEFAULT);
  if (H5Sget_simple_extent_npoints(Id(H5Aget_space(rows))) == 1)
    H5Aread(rows, H5T_NATIVE_UINT64, lengths.data());
  const bool is_complex =
      has_member(group, "data") && has_parts(Id(H5Dopen2(group, "data", H5P_DEFAULT)));
  return as_sparse(describe_numeric(lengths, component, is_logical, is_complex));
}

bool read_sparse(hid_t group, const ArraySpec& spec, std::span<std::byte> bytes) {
  SparseColumns columns{read_member<std::size_t>(group, "jc"),
                        read_member<std::size_t>(group, "ir")};
  if (is_complex(spec.dtype)) {
    columns.values = read_member<std::complex<double>>(group, "data");
  } else {
    const std::vector<double> real = read_member<double>(group, "data");
    columns.values.assign(real.begin(), real.end());
  }
  return columns.expand(spec, bytes);
}

class Walker {
 public:
  explicit Walker(const std::filesystem::path& path)
      : file_(std::make_shared<Id>(hdf5::open_file(path))), limits_(path) {}

  std::vector<MatNode> variables() {
    std::vector<MatNode> nodes;
    for (const std::string& name : names_in(*file_)) {
      // #refs# and #subsystem# hold the contents of cells and objects.
      if (name.starts_with('#')) continue;
      nodes.push_back(node_of(Id(H5Oopen(*file_, name.c_str(), H5P_DEFAULT)), 0));
      nodes.back().info.name = name;
    }
    return nodes;
  }

 private:
  MatNode node_of(hid_t object, std::size_t depth) {
    limits_.admit(1, depth);
    const std::string matlab_class = class_of(object);
    const std::optional<DType> component = component_of(matlab_class);
    const bool is_logical = matlab_class == "logical";
    if (H5Iget_type(object) == H5I_GROUP) {
      if (component && has_attribute(object, "MATLAB_sparse"))
        return numeric_node(object, describe_sparse(object, *component, is_logical));
      return matlab_class == "struct" ? struct_node(object, depth)
                                      : MatNode{describe_other({}, kind_of(matlab_class))};
    }
    const std::vector<std::size_t> lengths = lengths_of(object);
    if (!component) {
      MatNode node{describe_other(lengths, kind_of(matlab_class))};
      if (matlab_class == "cell" && node.info.shape.count() > 0)
        node.children = referenced_nodes(object, depth);
      return node;
    }
    MatNode node =
        numeric_node(object, describe_numeric(lengths, *component, is_logical, has_parts(object)));
    node.promises_too_much = has_attribute(object, "MATLAB_empty") ? node.info.shape.count() > 0
                                                                   : promises_too_much(object);
    return node;
  }

  MatNode numeric_node(hid_t object, VariableInfo info) {
    MatNode node{std::move(info)};
    if (!node.info.dtype) return node;
    hobj_ref_t reference{};
    H5Rcreate(&reference, object, ".", H5R_OBJECT, -1);
    const auto find = [file = file_, reference] {
      return H5Rdereference2(*file, H5P_DEFAULT, H5R_OBJECT, &reference);
    };
    const ArraySpec spec{node.info.shape, *node.info.dtype};
    if (H5Iget_type(object) == H5I_GROUP) {
      node.read = [=](std::span<std::byte> bytes) { return read_sparse(Id(find()), spec, bytes); };
    } else {
      const auto is_sound = std::make_shared<bool>(false);
      node.read_part = [=](const Part& part, std::byte* slab) {
        const Id dataset = find();
        *is_sound = *is_sound || hdf5::finds_every_chunk(dataset);
        return *is_sound && read_hyperslab(dataset, spec, part, slab);
      };
    }
    return node;
  }

  /// Each field of a struct array is a dataset without a class, which refers to its values.
  MatNode struct_node(hid_t group, std::size_t depth) {
    MatNode node{{"", {1, 1}, std::nullopt, "struct"}, names_in(group)};
    for (std::size_t field = 0; field < node.fields.size(); ++field) {
      const Id member = H5Oopen(group, node.fields[field].c_str(), H5P_DEFAULT);
      std::vector<MatNode> values;
      if (H5Iget_type(member) == H5I_DATASET && class_of(member).empty()) {
        node.info = describe_other(lengths_of(member), "struct");
        values = referenced_nodes(member, depth);
      } else {
        values.push_back(node_of(member, depth + 1));
      }
      const std::size_t room = std::max(node.children.size(), values.size() * node.fields.size());
      limits_.admit(room - node.children.size(), depth);
      node.children.resize(room, {describe_other({}, unreadable_kind)});
      for (std::size_t i = 0; i < values.size(); ++i)
        node.children[i * node.fields.size() + field] = std::move(values[i]);
    }
    return node;
  }

  std::vector<MatNode> referenced_nodes(hid_t dataset, std::size_t depth) {
    const std::size_t count = count_of(dataset);
    MatLimits(limits_).admit(count, depth);
    std::vector<hobj_ref_t> references(count);
    if (H5Dread(dataset, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, references.data()) < 0)
      return {};
    std::vector<MatNode> nodes;
    nodes.reserve(count);
    for (const hobj_ref_t& reference : references) {
      nodes.push_back(
          node_of(Id(H5Rdereference2(dataset, H5P_DEFAULT, H5R_OBJECT, &reference)), depth + 1));
    }
    return nodes;
  }

  std::shared_ptr<Id> file_;
  MatLimits limits_;
};

}  // namespace

std::vector<MatNode> read_hdf5_nodes(const std::filesystem::path& path) {
  return Walker(path).variables();
}

}  // namespace ndcl
