#pragma once

namespace ndcl::detail::pocl {

/// Has PoCL run a kernel's general code, which each binary holds anyway and which is as fast, and
/// not compile it again for each size of work group. A user's POCL_WORK_GROUP_SPECIALIZATION stays.
void compile_kernels_once();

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
