#include "ops/measure/frontier.hpp"

namespace ndcl::detail {

Frontier::Frontier(const CLapp& app, std::size_t neighbours, bool are_shared)
    : is_cpu_(is_cpu(app)),
      units_(app.device().compute_units),
      neighbours_(std::max<std::size_t>(1, neighbours)),
      sharers_(are_shared && !is_cpu_ ? neighbours_ : 1),
      state_({4}, DType::int32) {
  static_cast<void>(state_.buffer(app, Access::overwrite));
}

NDArray& Frontier::start() {
  state_.fill(0);
  return state_;
}

void Frontier::search(const Kernel& kernel,
                      const std::function<void(const Grid&, NDArray&, Rounds)>& launch,
                      int rounds) {
  const std::size_t group = is_cpu_ ? 1 : std::min<std::size_t>(256, kernel.max_work_group_size());
  // One work group takes a queue of this length in less time than a launch.
  const int most = as_int(is_cpu_ ? 32768 / neighbours_ : 4 * (group / sharers_));
  for (;;) {
    const std::vector<cl_int> state = state_.to_vector<cl_int>();
    const int round = state[0];
    const int length = state[1 + round % 3];
    if (length == 0 || round == rounds) return;
    // A launch must end before a display's watchdog strikes.
    const int end = round + std::min(rounds - round, length <= most ? 1 << 11 : 16);
    if (length <= most) {
      launch(in_groups(1, group), state_, {round, end, most, as_int(sharers_)});
      continue;
    }
    const std::size_t items =
        is_cpu_ ? 2 * units_ : std::max(sharers_, std::min(2 * sharers_ * length, 2048 * units_));
    for (int next = round; next < end; ++next)
      launch(in_groups(items, group), state_, {next, next + 1, most, as_int(sharers_)});
  }
}

}  // namespace ndcl::detail
