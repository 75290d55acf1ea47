#include "process/resolver.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "ndcl/process/step.hpp"

namespace ndcl {
namespace detail {
namespace {

struct StandInDeleter {
  void operator()(NDArray* array) const { std::default_delete<NDArray>()(array); }
};

}  // namespace

std::shared_ptr<NDArray> make_stand_in(const ArraySpec& spec) {
  return {new NDArray(spec), StandInDeleter()};
}

bool is_stand_in(const std::shared_ptr<const NDArray>& array) {
  return std::get_deleter<StandInDeleter>(array) != nullptr;
}

bool Resolver::bind(Operand& operand) const {
  if (!operand.array_ && operand.name_.empty()) return false;
  Bound bound =
      binder(operand.array_ ? "" : operand.name_, {operand.array_, operand.geometry_}, pairing);
  if (!bound.array) return false;
  operand.array_ = std::move(bound.array);
  operand.geometry_ = std::move(bound.geometry);
  return true;
}

void refuse_without_self(std::string_view step) {
  throw UsageError(fmt::format(
      "{} can take a role, a unit or @NAME only if its class derives from Step<Options, Self>",
      step));
}

}  // namespace detail

bool Parameters::resolve(detail::Resolver& resolver) const {
  bool has_changed = false;
  const auto look_up = [&](const Parameter& parameter) {
    resolver.pairing = parameter.is_per_element        ? detail::Pairing::per_element
                       : parameter.follows_orientation ? detail::Pairing::by_orientation
                                                       : detail::Pairing::none;
    try {
      has_changed |= parameter.resolve(resolver);
    } catch (const UsageError& error) {
      throw UsageError(
          fmt::format("{} {}={}: {}", step_, parameter.name, parameter.get(), error.what()));
    }
  };
  for (const bool is_axis : {true, false}) {
    for (const Parameter& parameter : list_) {
      if ((parameter.kind == ParameterKind::axis) == is_axis) look_up(parameter);
    }
  }
  std::ranges::for_each(members(), look_up);
  return has_changed;
}

}  // namespace ndcl
