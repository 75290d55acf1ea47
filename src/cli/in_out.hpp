#pragma once

#include "cli/command.hpp"
#include "cli/overwriting.hpp"
#include "io/formats.hpp"
#include "io/location.hpp"

namespace ndcl::cli {

/// The files of a command that makes one array from another.
class InOut {
 public:
  /// Puts IN and OUT before a command's own options, and how to read and write them after.
  static std::vector<Option> around(std::vector<Option> options);

  /// Checks that the output can be written, and reads the input's header.
  InOut(const std::string& in, const std::string& out, const LoadOptions& load_options,
        const SaveOptions& save_options);

  [[nodiscard]] const StoredArray& input() const { return input_; }
  [[nodiscard]] const Location& output() const { return out_; }

  /// Throws unless the output may be written. One in a folder cannot be meant as an input.
  void confirm(const Overwriting& overwriting, bool is_in_folder = false) const;

  void save(const XData& result) const;

  /// "OUT (its shape and type)", after a note on stderr if the output lacks something.
  [[nodiscard]] std::string describe(const ArraySpec& result) const;

 private:
  [[nodiscard]] bool keeps_companions(const Shape& result) const;

  Location in_;
  Location out_;
  SaveOptions save_options_;
  bool is_in_place_ = false;
  StoredArray input_;
  std::vector<std::string> companions_;
};

}  // namespace ndcl::cli
