#pragma once

#include "command.hpp"
#include "ndcl/slabs/file_job.hpp"
#include "steps.hpp"

namespace ndcl::cli {

/// Puts IN and OUT before a command's own options, and how to read and write them after.
std::vector<Option> with_in_and_out(std::vector<Option> options);

inline Option save_option() {
  return {"--save", Option::repeated,
          "Write a named array too, as NAME=FILE: one of keep as=NAME, or a step's further result"};
}

/// The files that OUT and --save ask for. `-` is standard output.
class Outputs {
 public:
  explicit Outputs(const Arguments& arguments);

  /// The names and the places of --save.
  [[nodiscard]] const std::vector<std::pair<std::string, std::string>>& saved() const {
    return saved_;
  }

  /// Throws unless the outputs can be written. A folder among those of --save gets the file name of
  /// `out`.
  [[nodiscard]] FileJob job(const ArrayReader& input, const std::string& word,
                            const Steps& steps) const;

  /// Throws unless they may be written over. One in a folder cannot be meant as an input.
  void confirm(const FileJob& job, const Outline& outline, bool is_in_folder = false) const;

  /// "OUT (its shape and type) and ...", after a note on stderr if an output lacks something. Empty
  /// if all were printed.
  [[nodiscard]] static std::string describe(const FileJob& job, const Outline& outline);

 private:
  [[nodiscard]] SaveOptions options_for(const std::string& location, const std::string& out) const;

  const Arguments& arguments_;
  SaveOptions options_;
  std::vector<std::pair<std::string, std::string>> saved_;
};

/// Whether a word names one, or ends in a slash.
bool is_folder(const std::string& word);

/// As in BART, an output without an extension is a CFL if the input is one.
std::string output_named(const std::string& word, const std::string& input);

/// A file that has been written, with the shape that it has there.
std::string describe_file(const Location& location, ArraySpec spec);

}  // namespace ndcl::cli
