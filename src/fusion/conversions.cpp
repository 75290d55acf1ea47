#include "fusion/conversions.hpp"

namespace ndcl::fusion {
namespace {

/// Whether the term has that meaning, and as many elements as its input.
bool converts(const Terms& terms, TermId id, detail::Meaning meaning) {
  const Term& term = terms[id];
  return term.formula && term.formula->meaning == meaning &&
         terms[term.inputs.front()].count() == term.count();
}

}  // namespace

bool is_cast(const Terms& terms, TermId term) {
  return converts(terms, term, detail::Meaning::cast);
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
  if (converts(terms, ends.target, detail::Meaning::narrowing) && result == DType::float32)
    macros += "#define STORE_NARROWS\n";
  return macros;
}

}  // namespace ndcl::fusion
