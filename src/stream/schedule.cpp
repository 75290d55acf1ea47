#include "stream/schedule.hpp"

#include "core/teamwork.hpp"

namespace ndcl::detail {
namespace {

/// Summing across slabs takes up to this many trips through the input.
constexpr double summing_trips = 4;

/// That of the last of the first `count` steps.
std::shared_ptr<const Combination> combination_at(const Pipeline& steps, std::size_t count,
                                                  const ArraySpec& input) {
  if (count == 0) return nullptr;
  return Combination::of(steps[count - 1], steps.first(count - 1).output(input));
}

}  // namespace

void Schedule::rehearse(const Pipeline& steps, const ArraySpec& input, const Pattern& from,
                        const Pattern& to, Observer observe) {
  observe_ = std::move(observe);
  finish({steps, {input, from, {}}, {to, {}}});
}

SlabSummary Schedule::run(const Pipeline& steps, Source source, const Target& target) {
  is_rehearsal_ = false;
  summary_ = {steps.output(source.spec), std::vector<std::size_t>(crew_.apps().size())};
  finish({steps, std::move(source), target});
  return summary_;
}

void Schedule::finish(Job job) {
  while (!job.is_done) advance(job);
}

void Schedule::advance(Job& job) {
  const std::size_t fewest = std::min<std::size_t>(1, job.steps.size());
  std::size_t most = fewest;
  while (most < job.steps.size() && !is_better_summed(job, most)) ++most;
  for (std::size_t count = most + 1; count-- > fewest;) {
    const bool is_summed_first = is_better_summed(job, count);
    if ((is_summed_first && try_summed(job, count)) || try_direct(job, count) ||
        (!is_summed_first && try_summed(job, count)))
      return;
  }
  crew_.refuse(summed_task(job, fewest).value_or(direct_task(job, fewest)));
}

Task Schedule::direct_task(const Job& job, std::size_t count) const {
  return {job.steps.first(count), job.source.spec, job.source.pattern,
          count == job.steps.size() ? job.target.pattern : stashes_.pattern};
}

std::optional<Task> Schedule::summed_task(const Job& job, std::size_t count) const {
  const auto combination = combination_at(job.steps, count, job.source.spec);
  if (!combination || job.source.spec.shape.count() == 0) return std::nullopt;
  Task task = direct_task(job, count);
  if (combination->restate) task.steps = task.steps.first(count - 1) | combination->merge.first(1);
  task.to = stashes_.pattern;
  task.summed = combination->axes;
  task.neutral = combination->neutral;
  std::erase_if(task.summed, [&](std::size_t axis) { return axis >= task.input.shape.rank(); });
  return task.summed.empty() ? std::nullopt : std::optional(task);
}

bool Schedule::is_better_summed(const Job& job, std::size_t count) const {
  const std::optional<Task> task = summed_task(job, count);
  if (!task) return false;
  const std::optional<Cut> summed = Cutter(*task, crew_.allowance()).best();
  const std::optional<Cut> direct = Cutter(direct_task(job, count), crew_.allowance()).best();
  return summed && (!direct || direct->price > summing_trips * summed->price);
}

bool Schedule::try_direct(Job& job, std::size_t count) {
  const Cut* const cut = crew_.prepare(direct_task(job, count));
  if (cut == nullptr) return false;
  const auto fill = [&](const Target& target) { carry_out(*cut, job.source, target); };
  job.is_done = count == job.steps.size();
  if (job.is_done) {
    fill(job.target);
    return true;
  }
  job.source = stashed(cut->output(), fill);
  job.steps = job.steps.after(count);
  return true;
}

bool Schedule::try_summed(Job& job, std::size_t count) {
  const std::optional<Task> task = summed_task(job, count);
  if (!task) return false;
  const auto combination = combination_at(job.steps, count, job.source.spec);
  if (combination->restate) {
    if (!Cutter(*task, crew_.allowance()).best()) return false;
    // Doing the earlier steps again for each summary costs less than stashing their result.
    const Pipeline restated = combination->restate(
        [&](const Pipeline& steps) { return summarise(task->head() | steps, job.source); });
    job.steps = task->head() | restated | job.steps.after(count);
    return true;
  }
  const Cut* const cut = crew_.prepare(*task);
  if (cut == nullptr) return false;
  job.source =
      stashed(cut->output(), [&](const Target& target) { carry_out(*cut, job.source, target); });
  job.steps = combination->merge | job.steps.after(count);
  return true;
}

void Schedule::carry_out(const Cut& cut, const Source& source, const Target& target) {
  const std::size_t bytes = source.spec.bytes();
  if (is_rehearsal_) {
    progress_.total += bytes;
    if (observe_) observe_(cut, crew_.plan());
    return;
  }
  const Sharing& sharing = crew_.sharing();
  const std::size_t end = progress_.done + bytes;
  const std::size_t slab_bytes = divide_up(bytes, cut.grid().count()) * sharing.team.size;
  const std::vector<std::size_t> slabs = crew_.run(source, target, [&] {
    progress_.done = std::min(end, progress_.done + slab_bytes);
    if (sharing.progress) sharing.progress(progress_);
  });
  progress_.done = end;
  std::ranges::transform(summary_.slabs, slabs, summary_.slabs.begin(), std::plus());
  if (slabs.front() > 0)
    std::ranges::copy(crew_.plan().reports(), std::back_inserter(summary_.reports));
}

Source Schedule::stashed(const ArraySpec& spec, const std::function<void(const Target&)>& fill) {
  Stash stash = is_rehearsal_ ? Stash{{stashes_.pattern, {}}, {}} : stashes_.make(spec);
  fill(stash.target);
  stash.target = {};
  return is_rehearsal_ ? Source{spec, stashes_.pattern, {}} : stash.reopen();
}

std::shared_ptr<const NDArray> Schedule::summarise(const Pipeline& steps, const Source& source) {
  const auto result = std::make_shared<NDArray>(steps.output(source.spec));
  const Source stash = stashed(result->spec(), [&](const Target& target) {
    finish({steps, source, target});
  });
  if (is_rehearsal_) return result;
  stash.fetch(crew_.apps().front(), {{result->shape()}}, *result);
  wait_for_all(crew_.sharing().team);
  return result;
}

}  // namespace ndcl::detail
