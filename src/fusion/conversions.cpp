#include "fusion/conversions.hpp"

#include <fmt/format.h>

#include "runtime/signature.hpp"

namespace ndcl::fusion {
namespace {

/// The expression of a term that takes just one real array as it is, and otherwise nothing.
std::string_view unary_expression(const Terms& terms, TermId id) {
  const Term& term = terms[id];
  if (!term.formula || term.inputs.size() != 1 || term.stored_inputs > 0) return {};
  const ArraySpec& input = terms[term.inputs.front()].spec;
  const bool is_plain = term.formula->statements.empty() &&
                        term.formula->parameters.front().dtype == input.dtype &&
                        input.shape.count() == term.count() && !is_complex(input.dtype) &&
                        !is_complex(term.spec.dtype);
  return is_plain ? std::string_view(term.formula->expression) : std::string_view();
}

}  // namespace

bool is_cast(const Terms& terms, TermId term) {
  const std::string_view code = unary_expression(terms, term);
  const std::string type = opencl_type(terms[term].spec.dtype);
  return code == fmt::format("({})x", type) || code == fmt::format("({})(x)", type);
}

std::string conversion_macros(const Terms& terms, const Launch& launch, const HookEnds& ends) {
  std::string macros;
  // An index in rows is no offset, and any byte of a bool may stand for true.
  if (ends.source && ends.row_length == 0 && ends.loads.size() == 1 &&
      is_cast(terms, ends.loads.front()) &&
      terms[ends.loads.front()].inputs.front() == *ends.source &&
      terms[*ends.source].spec.dtype != DType::boolean)
    macros += "#define LOAD_CASTS\n";

  const Term& target = terms[ends.target];
  if (launch.outputs.size() != 1 || ends.results.size() != 1 || target.inputs != ends.results)
    return macros;
  // A wider vector than a cache line would need more alignment than `can_stream` asks for.
  const DType result = terms[ends.results.front()].spec.dtype;
  if (is_cast(terms, ends.target) && size_of(target.spec.dtype) <= size_of(result))
    macros += "#define STORE_CASTS\n";
  if (unary_expression(terms, ends.target) ==
      fmt::format("NARROWED(x, float, {})", opencl_type(target.spec.dtype)))
    macros += "#define STORE_NARROWS\n";
  return macros;
}

}  // namespace ndcl::fusion
