#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "data/part.hpp"
#include "io/mat/container.hpp"
#include "ndcl/io/files.hpp"

namespace ndcl {

/// A MAT variable, or a field or cell of one, without its values.
struct MatNode {
  /// `info.name` is set for a variable only.
  VariableInfo info;
  std::vector<std::string> fields{};
  /// A cell's contents, or each struct element's fields in turn.
  std::vector<MatNode> children{};
  /// A numeric node with elements has one of these, as a StoredArray does. They say whether they
  /// could read, and keep the file open.
  std::function<bool(std::span<std::byte>)> read{};
  std::function<bool(const Part&, std::byte* slab)> read_part{};
  /// Whether the file is too small for the shape that it gives.
  bool promises_too_much = false;
};

constexpr std::string_view unreadable_kind = "damaged or unsupported data";

/// Describes something of a kind that is not numeric.
VariableInfo describe_other(std::span<const std::size_t> lengths, std::string_view kind);

/// Describes an array whose elements, or their real and imaginary parts, are stored as `component`.
VariableInfo describe_numeric(std::span<const std::size_t> lengths, DType component,
                              bool is_logical, bool is_complex);

/// Counts the nodes of a file as they are read, and refuses a file beyond the limits.
class MatLimits {
 public:
  explicit MatLimits(const std::filesystem::path& path) : path_(path) {}
  void admit(std::size_t nodes, std::size_t depth);

 private:
  const std::filesystem::path& path_;
  std::size_t nodes_ = 0;
};

/// A file's variables, in the order of the file for v5. Hold a Hdf5Scope while they exist.
std::vector<MatNode> read_v4_nodes(const MatContainer& container);
std::vector<MatNode> read_v5_nodes(const MatContainer& container);
std::vector<MatNode> read_hdf5_nodes(const std::filesystem::path& path);

}  // namespace ndcl
