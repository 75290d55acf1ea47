// MAT v4, as "MAT-File Format" by The MathWorks describes it under Level 4.

#include <algorithm>
#include <array>
#include <cmath>

#include "io/elements.hpp"
#include "io/mat/node.hpp"
#include "io/mat/sparse.hpp"

namespace ndcl {
namespace {

/// The numbers of a variable: all real parts, and then any imaginary ones.
class V4Numbers {
 public:
  V4Numbers(std::shared_ptr<const InputFile> file, const MatContainer::Matrix& matrix)
      : file_(std::move(file)), matrix_(matrix) {}

  [[nodiscard]] std::size_t count() const { return matrix_.rows * matrix_.columns; }

  /// The format has no other class than double, however it stores the numbers.
  void read(std::size_t first, std::span<double> into) const {
    const std::size_t size = size_of(matrix_.stored);
    const std::span<std::byte> bytes = std::as_writable_bytes(into);
    file_->read(matrix_.offset + first * size, bytes.last(into.size() * size));
    to_native_order(bytes.last(into.size() * size), size, matrix_.order);
    dispatch(matrix_.stored, [&]<class T>(T /*unused*/) {
      if constexpr (std::is_arithmetic_v<T> && sizeof(T) < sizeof(double))
        widen_in_place<T>(bytes, [](T number, std::size_t /*index*/) -> double { return number; });
    });
  }

  [[nodiscard]] std::vector<double> read(std::size_t first, std::size_t length) const {
    std::vector<double> numbers(length);
    read(first, numbers);
    return numbers;
  }

  void read_complex(std::size_t first, std::span<double> into) const {
    // The parts pass through buffers, which this keeps small.
    constexpr std::size_t chunk = std::size_t{1} << 14;
    for (std::size_t at = 0; at < into.size() / 2; at += chunk) {
      const std::size_t length = std::min(chunk, into.size() / 2 - at);
      for (const std::size_t part : {0, 1}) {
        const std::vector<double> parts = read(part * count() + first + at, length);
        for (std::size_t i = 0; i < length; ++i) into[2 * (at + i) + part] = parts[i];
      }
    }
  }

 private:
  std::shared_ptr<const InputFile> file_;
  MatContainer::Matrix matrix_;
};

MatNode dense_node(const V4Numbers& numbers, const MatContainer::Matrix& matrix) {
  MatNode node{describe_numeric(std::array{matrix.rows, matrix.columns}, DType::float64, false,
                                matrix.is_complex)};
  node.read_part = [numbers, shape = node.info.shape, is_complex = matrix.is_complex](
                       const Part& part, std::byte* slab) {
    auto* const values = reinterpret_cast<double*>(slab);
    for_each_run(shape, part, [&](Run run) {
      is_complex ? numbers.read_complex(run.in_array, {values + 2 * run.in_slab, 2 * run.length})
                 : numbers.read(run.in_array, {values + run.in_slab, run.length});
    });
    return true;
  };
  return node;
}

bool is_whole_within(double number, double least, double most) {
  return number >= least && number <= most && number == std::floor(number);
}

/// It is stored as a table, with a row for each value: its row and column, counted from 1, and its
/// real and perhaps its imaginary part. A last row has the lengths.
MatNode sparse_node(const V4Numbers& table, const MatContainer::Matrix& matrix) {
  const std::size_t pitch = matrix.rows;
  if (pitch == 0 || (matrix.columns != 3 && matrix.columns != 4))
    return {describe_other({}, unreadable_kind)};
  const std::array last{table.read(pitch - 1, 1).front(), table.read(2 * pitch - 1, 1).front()};
  if (!std::ranges::all_of(last,
                           [](double length) { return is_whole_within(length, 0, INT32_MAX); }))
    return {describe_other({}, unreadable_kind)};

  const std::array lengths{static_cast<std::size_t>(last[0]), static_cast<std::size_t>(last[1])};
  const std::size_t parts = matrix.columns - 2;
  MatNode node{as_sparse(describe_numeric(lengths, DType::float64, false, parts == 2))};
  if (!node.info.dtype) return node;
  node.read = [=](std::span<std::byte> bytes) {
    const std::vector<double> cells = table.read(0, table.count());
    std::ranges::fill(bytes, std::byte{0});
    auto* const dense = reinterpret_cast<double*>(bytes.data());
    for (std::size_t i = 0; i + 1 < pitch; ++i) {
      if (!is_whole_within(cells[i], 1, last[0]) || !is_whole_within(cells[pitch + i], 1, last[1]))
        return false;
      const auto index = static_cast<std::size_t>(cells[i] - 1 + (cells[pitch + i] - 1) * last[0]);
      for (std::size_t part = 0; part < parts; ++part)
        dense[index * parts + part] = cells[(2 + part) * pitch + i];
    }
    return true;
  };
  return node;
}

}  // namespace

std::vector<MatNode> read_v4_nodes(const MatContainer& container) {
  using enum MatContainer::Matrix::Kind;
  std::vector<MatNode> nodes;
  for (const MatContainer::Matrix& matrix : container.matrices) {
    const V4Numbers numbers(container.file, matrix);
    nodes.push_back(matrix.kind == dense ? dense_node(numbers, matrix)
                    : matrix.kind == sparse
                        ? sparse_node(numbers, matrix)
                        : MatNode{describe_other(std::array{matrix.rows, matrix.columns}, "text")});
    nodes.back().info.name = matrix.name;
  }
  return nodes;
}

}  // namespace ndcl
