#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/sandbox/kernel_call.hpp"

namespace ndcl::detail {

/// The file or the source, with its includes written in.
std::string expanded_text(const KernelCall& call);

/// The runs of letters, digits and underscores in a text.
std::vector<std::string_view> words_in(std::string_view text);

/// A call's file with its includes written in, and what can be learnt without compiling it.
class KernelSource {
 public:
  /// Throws FileError, and UsageError if the file would replace one of the call's macros.
  explicit KernelSource(const KernelCall& call);

  /// Without the call's macros.
  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] bool mentions(std::string_view word) const;

  /// The text of a macro. Throws UsageError if the file gives it several.
  [[nodiscard]] std::optional<std::string> macro(std::string_view name) const;

 private:
  void check_replaceable(const std::string& name) const;

  std::string text_;
};

}  // namespace ndcl::detail
