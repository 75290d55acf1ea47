#include "array/operation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "array/types.hpp"
#include "core/promotion.hpp"
#include "ndcl/core/error.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {
namespace {

std::string for_type(std::string code, DType dtype) {
  const std::string whole = size_of(dtype) == 8 ? "long" : "int";
  const std::map<char, std::string> words{{'T', opencl_type(dtype)},
                                          {'R', opencl_type(real_of(dtype))},
                                          {'W', (is_signed_integer(dtype) ? "" : "u") + whole},
                                          {'U', "u" + whole},
                                          {'N', std::to_string(8 * size_of(dtype))}};
  for (auto at = code.find('$'); at != std::string::npos; at = code.find('$', at))
    code.replace(at, 2, words.at(code[at + 1]));
  return code;
}

}  // namespace

Array Operation::operator()(Array a) const {
  return apply(std::span(&a, 1));
}

Array Operation::operator()(Array a, Array b) const {
  std::array operands{std::move(a), std::move(b)};
  return apply(operands);
}

Array Operation::apply(std::span<Array> operands) const {
  std::call_once(is_ready_, [this] {
    for (std::size_t i = 0; i < ops_.size(); ++i) ops_[i] = op_for(static_cast<DType>(i));
  });
  DType dtype = result_type(operands);
  if (types_ == Types::floating) {
    // int8 and uint16 need int32 together, but float32 holds both.
    const auto is_narrow = [](const Array& one) { return size_of(one.dtype()) <= 2; };
    dtype = std::ranges::all_of(operands, is_narrow) ? DType::float32 : averaging_type(dtype);
  }
  if (types_ == Types::numeric && dtype == DType::boolean) dtype = DType::int8;
  const std::shared_ptr<const FormulaOp>& op = ops_[static_cast<std::size_t>(dtype)];
  if (!op) throw TypeError(fmt::format("{} is not defined for {}", name_, name_of(dtype)));
  for (Array& operand : operands) {
    if (operand.dtype() != dtype || bare_number(operand) != nullptr)
      operand = promoted(std::move(operand), dtype);
  }
  if (op->formula().expression == "a" && op->formula().output == dtype)
    return std::move(operands[0]);
  return apply_formula(op, operands);
}

std::shared_ptr<const FormulaOp> Operation::op_for(DType dtype) const {
  const char* const code = std::array{code_.boolean, code_.integer, code_.real,
                                      code_.complex}[static_cast<std::size_t>(kind_of(dtype))];
  if (code == nullptr) return nullptr;
  const DType output = types_ == Types::predicate   ? DType::boolean
                       : types_ == Types::magnitude ? real_of(dtype)
                                                    : dtype;
  fusion::Formula formula{name_, output, for_type(code, dtype), {{"a", dtype}}};
  formula.meaning = meaning_;
  if (operands_ == 2) formula.parameters.push_back({"b", dtype});
  if (std::string_view(code).find("_$") != std::string_view::npos)
    formula.library = "array/elementwise.cl";
  return FormulaOp::of(formula);
}

}  // namespace ndcl::detail
