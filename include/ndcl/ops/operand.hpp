#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/core/parameters.hpp"
#include "ndcl/data/ndarray.hpp"

namespace ndcl {

/// A parameter that is numbers or an array. As text it is a list such as 1,2,1, or PATH[:NAME].
class Operand {
 public:
  /// Unset.
  Operand() = default;
  Operand(double number) : numbers_{number} {}
  Operand(std::initializer_list<double> numbers) : numbers_(numbers) {}
  Operand(std::vector<double> numbers) : numbers_(std::move(numbers)) {}
  Operand(NDArray array) : array_(std::make_shared<NDArray>(std::move(array))) {}

  /// Empty if it is an array.
  [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }
  /// Null if it is numbers.
  [[nodiscard]] const std::shared_ptr<const NDArray>& array() const { return array_; }

 private:
  friend struct ParameterType<Operand>;

  std::vector<double> numbers_;
  std::shared_ptr<const NDArray> array_;
  std::string location_;
};

template <>
struct ParameterType<Operand> {
  static constexpr bool has_no_text = true;
  /// Reads the file now, and throws FileError.
  static Operand parse(std::string_view text, Limits limits);
  static std::string format(const Operand& operand);
  static std::string describe(Limits /*unused*/) {
    return "numbers, or an array as PATH or PATH:NAME";
  }
};

}  // namespace ndcl
