#include "fft/factor_chain.hpp"

#include <algorithm>

namespace ndcl::detail {
namespace {

using fusion::Term;
using fusion::TermId;

/// How far a search goes back through the terms.
constexpr int most_steps = 6;

/// The inputs that may be a factor, by which the other is multiplied or divided.
std::vector<std::size_t> factors_of(const Term& term) {
  const Meaning meaning = term.formula ? term.formula->meaning : Meaning::other;
  if (meaning == Meaning::product) return {0, 1};
  if (meaning == Meaning::quotient) return {1};
  return {};
}

bool may_vary(const fusion::Terms& terms, TermId id, std::size_t stride, std::size_t length,
              int steps) {
  const Term& term = terms[id];
  if (term.kind == Term::Kind::number) return false;
  if (term.kind == Term::Kind::function && steps > 0) {
    return std::ranges::any_of(std::span(term.inputs).first(term.fused_inputs()), [&](TermId one) {
      return may_vary(terms, one, stride, length, steps - 1);
    });
  }
  if (term.kind != Term::Kind::view || has_background(term)) return true;
  for (std::size_t own = 1; const fusion::ViewAxis& axis : term.axes) {
    if (own == stride && axis.length == length) return axis.step != 0;
    own *= axis.length;
  }
  return true;
}

}  // namespace

std::optional<FactorChain> FactorChain::behind(const Planner& planner, const fusion::Value& end,
                                               const std::function<bool(TermId)>& is_start) {
  FactorChain chain;
  const std::function<bool(TermId, int)> reaches = [&](TermId id, int steps) {
    const Term& term = planner.terms()[id];
    if (term.spec.dtype != end.spec.dtype || term.count() != end.spec.shape.count() ||
        planner.is_shared({id}))
      return false;
    chain.start_ = id;
    if (is_start(id)) return true;
    return steps > 0 && std::ranges::any_of(factors_of(term), [&](std::size_t factor) {
             if (!reaches(term.inputs[1 - factor], steps - 1)) return false;
             chain.links_.push_back({id, factor});
             return true;
           });
  };
  if (!reaches(end.term, most_steps) || chain.links_.empty()) return std::nullopt;
  return chain;
}

bool FactorChain::varies_along(const Planner& planner, const Shape& shape, std::size_t axis) const {
  return std::ranges::any_of(links_, [&](const Link& link) {
    return may_vary(planner.terms(), planner.terms()[link.product].inputs[link.factor],
                    shape.stride(axis), shape[axis], most_steps);
  });
}

fusion::Value FactorChain::applied_to(Planner& planner, fusion::Value value) const {
  for (const auto& [product, factor] : links_) {
    const Term term = planner.terms()[product];
    std::vector inputs{value, value};
    inputs[factor] = {term.inputs[factor],
                      {value.spec.shape, planner.terms()[term.inputs[factor]].spec.dtype}};
    value = planner.function(term.formula, std::move(inputs));
  }
  return value;
}

}  // namespace ndcl::detail
