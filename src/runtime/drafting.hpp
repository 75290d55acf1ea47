#pragma once

#include <string_view>

#include "ndcl/runtime/device.hpp"

namespace ndcl::detail {

/// While this lives, its thread may be given a draft of a program that is not compiled yet: the
/// same source without optimisation. That gives the same values, and is for small work that runs
/// once.
class Drafting {
 public:
  Drafting();
  Drafting(const Drafting&) = delete;
  Drafting& operator=(const Drafting&) = delete;
  ~Drafting();

  /// Whether the thread would now take a draft of an expanded source.
  static bool takes(std::string_view source, const Device& device);
  static void note_draft();

  [[nodiscard]] bool has_draft() const { return has_draft_; }

 private:
  Drafting* outer_;
  bool has_draft_ = false;
};

}  // namespace ndcl::detail
