#include "stream/crew.hpp"

#include <fmt/format.h>

#include "core/teamwork.hpp"
#include "ndcl/core/error.hpp"
#include "runtime/dealer.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t out_of_memory = SIZE_MAX;

}  // namespace

Crew::Crew(std::vector<CLapp> apps, Sharing sharing)
    : apps_(std::move(apps)), sharing_(std::move(sharing)), allowance_(apps_, sharing_) {}

void Crew::clear() {
  task_.reset();
  whole_.reset();
  cut_.reset();
  stations_.clear();
  for (const CLapp& app : apps_) app.trim_pool();
}

Plan* Crew::plan_whole(const Pipeline& steps, const ArraySpec& input) {
  const Task task{steps, input, {}, {}};
  if (task_ == task && whole_) return &*whole_;
  const std::size_t output = steps.output(input).bytes();
  const bool is_known_too_large = task_ && task_->has_work_of(task);
  if (allowance_.workers > 1 || is_known_too_large || input.bytes() + output > allowance_.bytes ||
      std::max(input.bytes(), output) > allowance_.array_bytes)
    return nullptr;
  clear();
  try {
    Plan plan = steps.plan(apps_.front(), input);
    if (input.bytes() + output + plan.scratch_bytes() > allowance_.bytes) return nullptr;
    task_ = task;
    return &whole_.emplace(std::move(plan));
  } catch (const MemoryError&) {
    return nullptr;
  }
}

/// Plans on every device, and returns the most that any of them holds for that.
std::size_t Crew::scratch_for(const Task& task, const Cut& cut) {
  clear();
  std::size_t bytes = 0;
  try {
    for (const CLapp& app : apps_) {
      stations_.push_back(std::make_unique<Station>(app, task, cut));
      bytes = std::max(bytes, stations_.back()->plan().scratch_bytes());
    }
  } catch (const MemoryError&) {
    bytes = out_of_memory;
  }
  return most_of(sharing_.team, bytes);
}

/// Other programs may have taken memory that the allowance counts on.
bool Crew::try_lanes(std::size_t count) {
  std::size_t failures = 0;
  try {
    for (const auto& station : stations_) station->add_lanes(count);
  } catch (const MemoryError&) {
    ++failures;
  }
  return most_of(sharing_.team, failures) == 0;
}

bool Crew::try_cut(const Task& task, const Cutter& cutter, const Cut& cut, Pressure& pressure) {
  const std::size_t elements = std::max<std::size_t>(1, cut.window().count());
  const std::size_t scratch = scratch_for(task, cut);
  if (scratch != out_of_memory && cut.lanes * cutter.lane_bytes(cut) + scratch > allowance_.bytes) {
    pressure.scratch_bytes = static_cast<double>(scratch) / static_cast<double>(elements);
    return false;
  }
  if (scratch == out_of_memory || !try_lanes(cut.lanes)) {
    pressure.most_elements = elements * 2 / 3;
    return false;
  }
  task_ = task;
  cut_ = cut;
  return true;
}

const Cut* Crew::prepare(const Task& task) {
  if (task_ == task && cut_) return &*cut_;
  const Cutter cutter(task, allowance_);
  if (!cutter.best()) return nullptr;
  // Only a plan knows its scratch arrays, so each that turns out too large corrects the next cut.
  // They need not shrink with the slab, so the smallest cut gets a try in any case.
  for (Pressure pressure;;) {
    const std::optional<Cut> best =
        task.input.shape.count() > 0 ? cutter.best(pressure) : std::nullopt;
    if (try_cut(task, cutter, best.value_or(cutter.smallest()), pressure)) return &cut_.value();
    if (!best) return nullptr;
  }
}

std::vector<std::size_t> Crew::run(const Source& source, const Target& target,
                                   const std::function<void()>& count) {
  const Cut& cut = cut_.value();
  return Dealer::deal(
      sharing_.team, cut.grid().count(), apps_.size(), cut.lanes,
      [&](std::size_t device, std::size_t lane, std::size_t index) {
        stations_[device]->run(lane, cut.slab(index), source, target);
      },
      count);
}

void Crew::refuse(const Task& task) {
  const Cutter cutter(task, allowance_);
  const Cut& cut = cutter.smallest();
  const std::size_t largest = cutter.largest_array(cut);
  const std::size_t scratch = largest <= allowance_.array_bytes ? scratch_for(task, cut) : 0;
  clear();
  allowance_.refuse(
      fmt::format("'{}' on a {} array works on no less than {} at a time, which", task.steps.text(),
                  to_string(task.input), to_string(cut.window())),
      cutter.lane_bytes(cut) + (scratch == out_of_memory ? largest : scratch), largest,
      "allow more memory, choose another device, or give the step fewer axes at a time");
}

}  // namespace ndcl::detail
