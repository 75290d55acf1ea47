#include "process/hooks.hpp"

#include <algorithm>

namespace ndcl::detail {

Hooks::Hooks(const fusion::Terms& terms, const fusion::Launch& launch, fusion::HookEnds ends,
             const Shape& input, const Shape& output, Slots slots)
    : terms_(terms),
      launch_(launch),
      ends_(std::move(ends)),
      input_{input, terms[ends_.source.value_or(ends_.target)].spec.dtype},
      output_{output, terms[ends_.target].spec.dtype},
      slots_(std::move(slots)) {}

bool Hooks::are_idle() const {
  return !launch_.middle && has_source() && ends_.loads == std::vector{ends_.source.value_or(0)} &&
         launch_.outputs == ends_.results;
}

bool Hooks::only_moves() const {
  return std::ranges::none_of(launch_.store, [&](const fusion::Visit& visit) {
    return !visit.is_read && terms_[visit.term].formula;
  });
}

bool Hooks::gains_from_rows() const {
  bool broadcasts = false;
  for (const fusion::Visit& visit : launch_.load) {
    const std::size_t count = terms_[visit.term].count();
    // The index would have 64 bits of its own.
    if (count > INT32_MAX / 4) return false;
    broadcasts = broadcasts || (visit.is_read && count > 1 && 2 * count <= input_.shape.count());
  }
  return broadcasts;
}

Hooks Hooks::in_rows(std::size_t length) const {
  Hooks own = *this;
  own.ends_.row_length = length;
  return own;
}

std::size_t Hooks::widest_element() const {
  std::size_t widest = 1;
  const auto widen = [&](fusion::TermId term) {
    widest = std::max(widest, size_of(terms_[term].spec.dtype));
  };
  for (const auto* const list : {&ends_.loads, &ends_.results, &launch_.outputs})
    std::ranges::for_each(*list, widen);
  for (const fusion::Visit& visit : has_load() ? launch_.load : launch_.store) {
    const std::size_t count = (has_load() ? input_ : output_).shape.count();
    if (visit.is_read && 2 * terms_[visit.term].count() > count) widen(visit.term);
  }
  return widest;
}

std::size_t Hooks::period() const {
  std::size_t longest = 0;
  for (const fusion::Visit& visit : launch_.store) {
    const fusion::Term& view = terms_[visit.term];
    if (visit.is_read || visit.is_moved || view.kind != fusion::Term::Kind::view) continue;
    std::size_t period = view.count();
    for (auto axis = view.axes.rbegin(); axis != view.axes.rend(); ++axis) {
      if (axis->length > 1 && axis->step != 0) break;
      period /= axis->length;
    }
    if (period < view.count()) longest = std::max(longest, period);
  }
  return longest;
}

Argument as_argument(const fusion::Number& number) {
  if (const auto* const truth = std::get_if<bool>(&number))
    return static_cast<std::uint8_t>(*truth);
  return std::visit([](const auto& value) { return Argument(value); }, number);
}

}  // namespace ndcl::detail
