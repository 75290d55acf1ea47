#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ndcl/core/parameters.hpp"
#include "ndcl/process/pipeline.hpp"

namespace ndcl {

/// A step's help, taken from its declaration.
struct StepInfo {
  struct Parameter {
    std::string name;
    /// Empty if there is none.
    std::string default_value;
    std::string accepts;
    std::string help;
    bool required;
  };

  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
};

/// The steps that can be named in text.
class Registry {
 public:
  /// ndcl's own steps. Add yours to the copy you get.
  static Registry builtin();

  /// Adds a class derived from `Step`. Throws UsageError if its name is taken.
  template <class StepType>
  Registry& add() {
    using Options = typename StepType::Options;
    Options defaults;
    return add(Options::step, Options::summary, Parameters(defaults),
               [](Pipeline& pipeline, const Configure& configure) {
                 Options options;
                 configure(Parameters(options));
                 pipeline.append(StepType(std::move(options)));
               });
  }

  [[nodiscard]] const std::vector<StepInfo>& steps() const { return steps_; }

  /// Throws UsageError, suggesting the nearest name, if there is no such step.
  [[nodiscard]] const StepInfo& find(std::string_view name) const;

  /// A word without `=` starts a step, and the `key=value` words after it are its parameters.
  /// Throws UsageError for what it cannot read.
  [[nodiscard]] Pipeline parse(std::span<const std::string> words) const;

  /// The same for words separated by white space. Quotes keep a value with spaces together.
  [[nodiscard]] Pipeline parse(std::string_view text) const;

 private:
  using Configure = std::function<void(const Parameters&)>;
  using Append = std::function<void(Pipeline&, const Configure&)>;

  Registry& add(std::string name, std::string summary, const Parameters& defaults, Append append);

  std::vector<StepInfo> steps_;
  std::vector<Append> appenders_;
};

}  // namespace ndcl
