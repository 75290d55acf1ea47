#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ndcl/core/dtype.hpp"

namespace ndcl {

/// A part of an expression, as OpenCL C.
struct Term {
  /// A vector is one that the code itself makes, as with (float2) or .xy, and keeps OpenCL's rules.
  enum Kind { whole, real, complex, vector } kind;
  std::string code;
};

/// What operators and functions mean for each kind of term, in one precision. Each throws
/// UsageError for what has no meaning for a complex value.
class TermRules {
 public:
  explicit TermRules(DType dtype);

  [[nodiscard]] Term as_complex(const Term& term) const;
  [[nodiscard]] static Term cast(const std::string& type, const Term& term);
  [[nodiscard]] static Term part(const Term& term, const std::string& name);
  [[nodiscard]] static Term unary(const std::string& sign, const Term& term);
  [[nodiscard]] Term binary(const Term& left, const std::string& sign, const Term& right) const;
  [[nodiscard]] Term choice(const Term& condition, const Term& yes, const Term& no) const;
  [[nodiscard]] Term call(const std::string& name, std::vector<Term> arguments) const;

  /// Whether a word names, or begins, one of OpenCL's types of numbers.
  static bool is_type(std::string_view word);

 private:
  [[nodiscard]] Term as_real(const Term& term) const;
  /// real, imag, conj or phase.
  [[nodiscard]] Term accessor(const std::string& name, const Term& term) const;
  [[nodiscard]] Term complex_call(const std::string& name, std::vector<Term> arguments) const;

  std::string real_;
};

}  // namespace ndcl
