#include "process/machine.hpp"

namespace ndcl {
namespace {

std::size_t local_bytes_per_item(const CLapp& app) {
  return tuned(app, "gpu.local_bytes_per_item", 48 << 10);
}

}  // namespace

std::size_t local_room(const CLapp& app, std::size_t group) {
  // Some drivers keep a little for themselves.
  return std::min(std::min<std::size_t>(app.device().local_memory_bytes, 48 << 10) - 1024,
                  group * local_bytes_per_item(app));
}

std::size_t group_for(const CLapp& app, std::size_t items, std::size_t local_bytes) {
  // AMD's GPUs hand it out in such blocks.
  const std::size_t taken = round_up(local_bytes, 512);
  return round_up(std::max(items, divide_up(taken, local_bytes_per_item(app))),
                  tuned(app, "gpu.wavefront", warp_items));
}

}  // namespace ndcl
