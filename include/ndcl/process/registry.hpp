#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ndcl/core/parameters.hpp"
#include "ndcl/process/pipeline.hpp"

#pragma GCC visibility push(default)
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

    ParameterKind kind = ParameterKind::text;
    /// Whether it takes several values too.
    bool is_list = false;
    /// Of a number, or of a length in elements.
    Limits limits{};
    /// Of a choice, or the roles of an axis.
    std::vector<std::string> choices{};
    /// `default_value` with its type.
    ParameterValue initial{};
    /// Whether an array goes with the data element by element.
    bool is_per_element = false;
    /// Whether planning reads an array's values, so that @NAME cannot give it.
    bool is_read_to_plan = false;
  };

  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  /// Whether it is a method of reconstruction.
  bool takes_kspace = false;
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
    return add(
        Options::step, Options::summary, Parameters(defaults), requires { StepType::takes_kspace; },
        [](Pipeline& pipeline, const Configure& configure) {
          Options options;
          configure(Parameters(options));
          pipeline.append(StepType(std::move(options)));
        });
  }

  [[nodiscard]] const std::vector<StepInfo>& steps() const { return steps_; }

  /// Throws UsageError, suggesting the nearest name, if there is no such step.
  [[nodiscard]] const StepInfo& find(std::string_view name) const;

  /// One step, from values: `make("mean", {{"size", {3, 3, 1}}, {"border", "wrap"}})`. An unset
  /// value leaves the default. Throws UsageError as `parse` does.
  [[nodiscard]] Pipeline make(std::string_view name,
                              const std::map<std::string, ParameterValue>& values = {}) const;

  /// A word without `=` starts a step, and the `key=value` words after it are its parameters.
  /// Throws UsageError for what it cannot read.
  [[nodiscard]] Pipeline parse(std::span<const std::string> words) const;

  /// The same for words separated by white space. Quotes keep a value with spaces together.
  [[nodiscard]] Pipeline parse(std::string_view text) const;

  /// The same, but a file that goes with the data element by element is not read, so that it can be
  /// read in slabs. It becomes a further input, and `files` gets its name and its location.
  [[nodiscard]] Pipeline parse(std::span<const std::string> words,
                               std::map<std::string, std::string>& files) const;

 private:
  using Configure = std::function<void(const Parameters&)>;
  using Append = std::function<void(Pipeline&, const Configure&)>;

  Registry& add(std::string name, std::string summary, const Parameters& defaults,
                bool takes_kspace, Append append);
  void append(Pipeline& pipeline, const StepInfo& step, const Configure& configure) const;
  Pipeline parse_words(std::span<const std::string> words,
                       std::map<std::string, std::string>* files) const;

  std::vector<StepInfo> steps_;
  std::vector<Append> appenders_;
};

}  // namespace ndcl
#pragma GCC visibility pop
