#pragma once

#include <string>
#include <utility>

#include "ndcl/core/parameters.hpp"
#include "ndcl/process/process.hpp"

namespace ndcl {

/// The base of a process with declared parameters, which can be a word in a pipeline's text.
/// `OptionsType` is an aggregate with a default for each parameter, and with
///
///     static constexpr auto step = "word";
///     static constexpr auto summary = "One line of help.";
///     void declare(Parameters&);
template <class OptionsType>
class Step : public Process {
 public:
  using Options = OptionsType;

  Step() : Step(Options{}) {}

  /// Throws UsageError for a value outside its declared limits.
  explicit Step(Options options) : options_(std::move(options)) { Parameters(options_).validate(); }

  [[nodiscard]] const Options& options() const { return options_; }

  [[nodiscard]] std::string text() const override {
    Options copy = options_;
    return Parameters(copy).text();
  }

 private:
  Options options_;
};

}  // namespace ndcl
