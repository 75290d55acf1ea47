#include "engines/code/terms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "runtime/signature.hpp"

namespace ndcl {
namespace {

/// These have a twin in kernels/core/complex_functions.cl.
constexpr std::string_view analytic =
    "exp exp2 exp10 log log2 log10 sqrt rsqrt sin cos tan sinh cosh tanh";
/// See kernels/core/real_functions.cl.
constexpr std::string_view with_own_bodies =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh exp expm1 floor fmod log log10 "
    "log1p log2 pow rint sin sinh tan tanh trunc";
constexpr std::string_view powers = "pow powr pown";
constexpr std::string_view roundings = "floor ceil round rint trunc";
/// These take a complex value as a point in the plane.
constexpr std::string_view measures = "dot length distance fast_length fast_distance";
constexpr std::string_view tests = "isnan isinf isfinite";

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::count(split(list, ' '), word) > 0;
}

[[noreturn]] void refuse_complex(std::string_view what) {
  throw UsageError(
      fmt::format("{} has no meaning for a complex value; take real(x), imag(x), abs(x) or "
                  "phase(x) first",
                  what));
}

Term::Kind kind_of_type(std::string_view type) {
  const std::size_t end = type.find_first_of("0123456789_");
  if (end != std::string_view::npos && type[end] != '_') return Term::vector;
  return is_among(type.substr(0, end), "float double half") ? Term::real : Term::whole;
}

Term called(Term::Kind kind, std::string_view name, const std::vector<Term>& arguments) {
  std::string list;
  for (const Term& argument : arguments) list += (list.empty() ? "" : ",") + argument.code;
  return {kind, fmt::format("{}({})", name, list)};
}

Term truth(const Term& term) {
  // OpenCL, unlike C, takes no floating condition.
  if (term.kind == Term::real) return {Term::whole, fmt::format("(({}) != 0)", term.code)};
  return term.kind == Term::complex ? Term{Term::whole, fmt::format("any(({}) != 0)", term.code)}
                                    : term;
}

}  // namespace

TermRules::TermRules(DType dtype) : real_(opencl_type(real_of(dtype))) {}

bool TermRules::is_type(std::string_view word) {
  return is_among(
      word.substr(0, word.find_first_of("0123456789")),
      "bool char uchar short ushort int uint long ulong half float double signed unsigned");
}

Term TermRules::as_real(const Term& term) const {
  return {Term::real, fmt::format("({})({})", real_, term.code)};
}

Term TermRules::as_complex(const Term& term) const {
  if (term.kind >= Term::complex) return {Term::complex, term.code};
  return {Term::complex, fmt::format("({}2)({}, 0)", real_, as_real(term).code)};
}

Term TermRules::cast(const std::string& type, const Term& term) {
  const Term::Kind kind = kind_of_type(type);
  if (term.kind == Term::complex && kind != Term::vector) refuse_complex("a cast to " + type);
  return {kind, fmt::format("({}){}", type, term.code)};
}

Term TermRules::part(const Term& term, const std::string& name) {
  const bool is_one =
      name.size() == (name[0] == 's' || name[0] == 'S' ? 2 : 1) || is_among(name, "lo hi even odd");
  return {is_one ? Term::real : Term::vector, fmt::format("({}).{}", term.code, name)};
}

Term TermRules::unary(const std::string& sign, const Term& term) {
  if (sign == "~" && term.kind == Term::complex) refuse_complex("~");
  const Term operand = sign == "!" ? truth(term) : term;
  const bool turns_whole = sign == "!" && operand.kind == Term::real;
  return {turns_whole ? Term::whole : operand.kind, sign + operand.code};
}

Term TermRules::binary(const Term& left, const std::string& sign, const Term& right) const {
  const Term::Kind kind = std::max(left.kind, right.kind);
  const auto plain = [&](Term::Kind result, const Term& a, const Term& b) {
    return Term{result, fmt::format("{} {}{}", a.code, sign, b.code)};
  };
  const bool is_arithmetic = is_among(sign, "+ - * /");
  if (left.kind != Term::complex && right.kind != Term::complex)
    return plain(is_arithmetic || kind == Term::vector ? kind : Term::whole, left, right);

  if (sign == "+" || sign == "-") return plain(Term::complex, as_complex(left), as_complex(right));
  if (is_arithmetic) {
    const bool is_by_parts = kind == Term::vector || right.kind != Term::complex ||
                             (sign == "*" && left.kind != Term::complex);
    const auto factor = [&](const Term& term) {
      return term.kind < Term::complex ? as_real(term) : term;
    };
    if (is_by_parts) return plain(Term::complex, factor(left), factor(right));
    return called(Term::complex, (sign == "*" ? "multiply_" : "divide_") + real_,
                  {as_complex(left), right});
  }
  if (sign == "&&" || sign == "||") return binary(truth(left), sign, truth(right));
  if (sign != "==" && sign != "!=") refuse_complex(sign);
  return called(Term::whole, sign == "==" ? "all" : "any",
                {plain(Term::vector, as_complex(left), as_complex(right))});
}

Term TermRules::choice(const Term& condition, const Term& yes, const Term& no) const {
  const Term test = truth(condition);
  const bool is_complex = yes.kind == Term::complex || no.kind == Term::complex;
  const Term::Kind kind = is_complex                  ? Term::complex
                          : test.kind == Term::vector ? Term::vector
                                                      : std::max(yes.kind, no.kind);
  return {kind, fmt::format("{} ?{} :{}", test.code, (is_complex ? as_complex(yes) : yes).code,
                            (is_complex ? as_complex(no) : no).code)};
}

Term TermRules::call(const std::string& name, std::vector<Term> arguments) const {
  Term::Kind kind = Term::whole;
  for (const Term& argument : arguments) kind = std::max(kind, argument.kind);
  const auto has_prefix = [&](std::string_view prefix) { return name.starts_with(prefix); };
  if (has_prefix("convert_") || has_prefix("as_"))
    return called(kind_of_type(name.substr(name.find('_') + 1)), name, arguments);
  if (is_among(name, measures)) return called(Term::real, name, arguments);
  if (is_among(name, "any all vec_step sizeof")) return called(Term::whole, name, arguments);
  if (name.ends_with("_" + real_)) return called(Term::complex, name, arguments);

  if (name == "complex" && arguments.size() == 2 && kind < Term::complex)
    return called(Term::complex, fmt::format("({}2)", real_),
                  {as_real(arguments[0]), as_real(arguments[1])});
  if (is_among(name, "real imag conj phase") && arguments.size() == 1)
    return accessor(name, arguments[0]);
  if (std::ranges::count(arguments, Term::complex, &Term::kind) > 0)
    return complex_call(name, std::move(arguments));

  if (is_among(name, tests) || name == "signbit")
    return called(kind == Term::vector ? kind : Term::whole, name, arguments);
  // OpenCL's abs takes only whole numbers, and for those it cannot choose among its other
  // functions.
  if (name == "abs" && kind == Term::real) return called(kind, "fabs", arguments);
  if (kind == Term::whole && !arguments.empty() && (is_among(name, analytic) || name == "pow")) {
    for (Term& argument : arguments) argument = as_real(argument);
    kind = Term::real;
  }
  return called(kind, kind == Term::real && is_among(name, with_own_bodies) ? "real_" + name : name,
                arguments);
}

Term TermRules::accessor(const std::string& name, const Term& term) const {
  const Term z = as_complex(term);
  if (name == "conj")
    return term.kind < Term::complex ? as_real(term) : called(Term::complex, "conj_" + real_, {z});
  return name == "phase" ? called(Term::real, "phase_" + real_, {z})
                         : part(z, name == "real" ? "x" : "y");
}

Term TermRules::complex_call(const std::string& name, std::vector<Term> arguments) const {
  const std::string plain = name.substr(name.starts_with("native_") ? 7 : 0);
  if (is_among(plain, analytic))
    return called(Term::complex, fmt::format("{}_{}", plain, real_), arguments);
  if (is_among(plain, powers) && arguments.size() == 2) {
    const bool is_real = arguments[1].kind < Term::complex;
    return called(Term::complex, (is_real ? "pow_" : "complex_pow_") + real_,
                  {as_complex(arguments[0]), arguments[1]});
  }
  if (name == "abs" || name == "fabs") return called(Term::real, "abs_" + real_, arguments);
  if (is_among(name, roundings) || name.ends_with("normalize"))
    return called(Term::complex, name, arguments);
  if (!is_among(name, tests)) refuse_complex(name);
  return called(Term::whole, name == "isfinite" ? "all" : "any",
                {called(Term::vector, name, arguments)});
}

}  // namespace ndcl
