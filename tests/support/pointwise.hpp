#pragma once

#include "ndcl/process/plan_builder.hpp"

namespace ndcl::test {

/// A process that is one pointwise function, as a user would write it.
class Function final : public Process {
 public:
  explicit Function(Pointwise function) : function_(std::move(function)) {}

  [[nodiscard]] std::string text() const override { return function_.description; }
  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override {
    return {input.shape, function_.output};
  }
  [[nodiscard]] Reach reach(const ArraySpec& /*input*/, std::size_t /*axis*/) const override {
    return {};
  }

 private:
  void build(PlanBuilder& builder) const override { builder.add(function_); }

  Pointwise function_;
};

}  // namespace ndcl::test
