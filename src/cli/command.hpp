#pragma once

#include <map>
#include <string>
#include <vector>

#include "ndcl/core/error.hpp"
#include "ndcl/core/parameters.hpp"

namespace ndcl::cli {

enum ExitStatus { done = 0, failed = 1, wrong_usage = 2 };

/// A name with dashes is an option, and any other a positional argument.
struct Option {
  /// `all_remaining` needs at least one word, and `any_remaining` none.
  enum Kind { flag, optional, required, repeated, all_remaining, any_remaining };

  std::string name;
  Kind kind;
  std::string help;
};

/// What the user typed, by the names of the options.
class Arguments {
 public:
  std::vector<std::string>& operator[](const std::string& name) { return words_[name]; }

  [[nodiscard]] const std::vector<std::string>& list(const std::string& name) const {
    return words_.at(name);
  }
  [[nodiscard]] bool has(const std::string& name) const {
    return words_.contains(name) && !list(name).empty();
  }
  [[nodiscard]] std::string text(const std::string& name, const std::string& fallback = "") const {
    return has(name) ? list(name).front() : fallback;
  }

  /// Equal for equal arguments.
  [[nodiscard]] std::string all_words() const {
    std::string all;
    for (const auto& [name, words] : words_) {
      for (const std::string& word : words)
        all.append(name).append(1, '\0').append(word).append(1, '\0');
    }
    return all;
  }

  /// Read as a step's parameter of that type is. Throws UsageError.
  template <class T>
  [[nodiscard]] T get(const std::string& name, const T& fallback, Limits limits = {}) const {
    try {
      return has(name) ? ParameterType<T>::parse(text(name), limits) : fallback;
    } catch (const UsageError& error) {
      throw UsageError(name + ": " + error.what());
    }
  }

  /// The command's name, and all that follows it.
  std::vector<std::string> typed;
  /// For each word of `list`, the name of its option, in the order in which they were typed.
  std::vector<std::string> order;

 private:
  std::map<std::string, std::vector<std::string>> words_;
};

/// Commands describe themselves, so that only main.cpp pays for compiling the parser.
struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  ExitStatus (*run)(const Arguments&);
};

constexpr std::string_view ndcl_summary = "Filters N-dimensional arrays on any OpenCL device.";

/// In the order of the help.
std::vector<Command> all_commands();

Command bench_command();
Command compare_command();
Command convert_command();
Command devices_command();
Command info_command();
Command kernel_command();
Command manual_command();
Command maps_command();
Command ops_command();
Command precompile_command();
Command recon_command();
Command run_command();
Command show_command();
Command tune_command();

inline Option device_option() {
  return {"--device", Option::optional,
          "gpu, cpu, an index or part of a name; by default NDCL_DEVICE, or the best"};
}

inline Option json_option() {
  return {"--json", Option::flag, "Print JSON"};
}

}  // namespace ndcl::cli
