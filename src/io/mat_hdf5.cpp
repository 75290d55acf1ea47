// MAT v7.3, read through HDF5 itself. matio 1.5.23 drops the last letter of the class names that
// hdf5storage and h5py write, and gives up on a whole file at its first function handle.

#include <hdf5.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "io/mat_node.hpp"

namespace ndcl {
namespace {

/// Owns any HDF5 identifier. That of a failed call is negative, and makes later calls fail too.
class Id {
 public:
  Id(hid_t id) : id_(id) {}
  Id(const Id&) = delete;
  Id& operator=(const Id&) = delete;
  ~Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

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

hid_t native_type(DType dtype) {
  const std::array types{H5T_NATIVE_UINT8,  H5T_NATIVE_INT8,  H5T_NATIVE_INT16,  H5T_NATIVE_INT32,
                         H5T_NATIVE_INT64,  H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32,
                         H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
  return types.at(static_cast<std::size_t>(real_of(dtype)));
}

std::optional<DType> component_of(std::string_view matlab_class) {
  if (matlab_class == "logical") return DType::uint8;
  if (matlab_class == "single") return DType::float32;
  if (matlab_class == "double" || matlab_class == "canonical empty") return DType::float64;
  const auto integers = names_of(DType{}).first(static_cast<std::size_t>(DType::float32));
  const auto found = std::find(integers.begin() + 1, integers.end(), matlab_class);
  return found == integers.end() ? std::nullopt
                                 : std::optional(static_cast<DType>(found - integers.begin()));
}

std::string_view kind_of(std::string_view matlab_class) {
  if (matlab_class == "cell") return "cell";
  if (matlab_class == "struct") return "struct";
  if (matlab_class == "char") return "text";
  return matlab_class == "function_handle" ? "function handle"
         : matlab_class.empty()            ? unreadable_kind
                                           : "object";
}

bool read_values(hid_t dataset, DType dtype, std::span<std::byte> bytes) {
  const Id type =
      is_complex(dtype) ? H5Tcreate(H5T_COMPOUND, size_of(dtype)) : H5Tcopy(native_type(dtype));
  if (is_complex(dtype)) {
    H5Tinsert(type, "real", 0, native_type(dtype));
    H5Tinsert(type, "imag", size_of(dtype) / 2, native_type(dtype));
    const Id stored = H5Dget_type(dataset);
    if (H5Tget_member_index(stored, "real") < 0 || H5Tget_member_index(stored, "imag") < 0)
      return false;
  }
  const auto count =
      static_cast<std::size_t>(H5Sget_simple_extent_npoints(Id(H5Dget_space(dataset))));
  return count == bytes.size() / size_of(dtype) &&
         H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()) >= 0;
}

class Walker {
 public:
  explicit Walker(const std::filesystem::path& path)
      : file_(std::make_shared<Id>(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT))),
        limits_(path) {}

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
    if (H5Iget_type(object) == H5I_GROUP) {
      if (has_attribute(object, "MATLAB_sparse")) return {describe_other({}, "sparse matrix")};
      return matlab_class == "struct" ? struct_node(object, depth)
                                      : MatNode{describe_other({}, kind_of(matlab_class))};
    }
    const std::vector<std::size_t> lengths = lengths_of(object);
    const std::optional<DType> component = component_of(matlab_class);
    if (!component) {
      MatNode node{describe_other(lengths, kind_of(matlab_class))};
      if (matlab_class == "cell" && node.info.shape.count() > 0)
        node.children = referenced_nodes(object, depth);
      return node;
    }
    const bool has_parts = H5Tget_class(Id(H5Dget_type(object))) == H5T_COMPOUND;
    MatNode node{describe_numeric(lengths, *component, matlab_class == "logical", has_parts)};
    hobj_ref_t reference{};
    H5Rcreate(&reference, object, ".", H5R_OBJECT, -1);
    node.read = [file = file_, reference, dtype = node.info.dtype](std::span<std::byte> bytes) {
      return read_values(Id(H5Rdereference2(*file, H5P_DEFAULT, H5R_OBJECT, &reference)), *dtype,
                         bytes);
    };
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
    const auto count = static_cast<std::size_t>(
        std::max<hssize_t>(H5Sget_simple_extent_npoints(Id(H5Dget_space(dataset))), 0));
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
