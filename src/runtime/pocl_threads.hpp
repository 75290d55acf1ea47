#pragma once

namespace ndcl::detail::pocl {

/// If PoCL starts while this lives, each of its threads stays on one core. Linux otherwise often
/// wakes two on the same core, which doubles the time of a kernel of some milliseconds.
///
/// It does nothing if the user has limited the cores or the threads, or has set POCL_AFFINITY.
class Pinning {
 public:
  Pinning();
  Pinning(const Pinning&) = delete;
  Pinning& operator=(const Pinning&) = delete;
  ~Pinning();

 private:
  bool is_on_;
};

}  // namespace ndcl::detail::pocl
