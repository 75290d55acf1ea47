#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "process/lazy/formula_op.hpp"

namespace ndcl::detail {

/// A function of one or two elements, for each kind of type.
class Operation {
 public:
  /// OpenCL C in `a` and `b`. In it $T is their type, $R that of one component, $W that widened to
  /// at least 32 bits, $U the unsigned type of that, and $N the number of bits. Null refuses the
  /// kind.
  struct Code {
    const char* boolean;
    const char* integer;
    const char* real;
    const char* complex;
  };
  enum class Types {
    same,       ///< The operands' common type.
    numeric,    ///< The same, with int8 for bool.
    floating,   ///< The same, with the smallest floating type that holds an integer.
    predicate,  ///< It gives bool.
    magnitude   ///< It gives one component.
  };

  Operation(const char* name, Types types, Code code, std::size_t operands = 1,
            Meaning meaning = {})
      : name_(name), types_(types), code_(code), operands_(operands), meaning_(meaning) {}

  Array operator()(Array a) const;
  Array operator()(Array a, Array b) const;

 private:
  [[nodiscard]] Array apply(std::span<Array> operands) const;
  [[nodiscard]] std::shared_ptr<const FormulaOp> op_for(DType dtype) const;

  const char* name_;
  Types types_;
  Code code_;
  std::size_t operands_;
  Meaning meaning_;
  mutable std::once_flag is_ready_;
  /// By type; null for one that is refused.
  mutable std::array<std::shared_ptr<const FormulaOp>, std::variant_size_v<fusion::Number>> ops_;
};

}  // namespace ndcl::detail
