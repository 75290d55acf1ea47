#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/sandbox/kernel_call.hpp"

namespace ndcl::detail {

/// A call and those that follow it, each on its own: with what it inherits, and with the -D and -I
/// of its options among its macros and folders. Throws UsageError.
std::vector<KernelCall> sequence_of(const KernelCall& call);

/// The files or the source, with the includes written in.
std::string expanded_text(const KernelCall& call);

/// The runs of letters, digits and underscores in a text.
std::vector<std::string_view> words_in(std::string_view text);

std::string_view trimmed(std::string_view text);

/// A call's files with their includes written in, and what can be learnt without compiling them.
class KernelSource {
 public:
  /// The call's macros take the place of the files' own. Throws FileError or UsageError.
  explicit KernelSource(const KernelCall& call);

  /// Without the call's macros.
  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  [[nodiscard]] bool mentions(std::string_view word) const;

  /// The text of one of its own macros. `defines` decide among several.
  [[nodiscard]] std::optional<std::string> macro(const std::string& name,
                                                 const Defines& defines) const;

 private:
  void give_way_to(const Defines& defines);

  std::string text_;
  std::vector<std::string> notes_;
  std::multimap<std::string, std::string> macros_;
};

}  // namespace ndcl::detail
