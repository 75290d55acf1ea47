#include "stream/runner.hpp"

#include <fmt/format.h>

#include "core/teamwork.hpp"
#include "io/array_file.hpp"
#include "io/saving.hpp"
#include "ndcl/core/error.hpp"
#include "stream/shared_file.hpp"

namespace ndcl {
namespace detail {
namespace {

Stashes stashes_in_memory(const std::vector<CLapp>& apps) {
  const auto make = [&apps](const ArraySpec& spec) {
    const auto array = std::make_shared<NDArray>(spec);
    const auto reopen = [array, &apps] {
      Source source = source_in(*array, apps);
      source.owner = array;
      return source;
    };
    return Stash{target_in(*array, apps), reopen};
  };
  return {memory_pattern(), make};
}

}  // namespace

SlabSummary Runner::run_whole(Plan& plan, const NDArray& input, NDArray& output) const {
  plan.run(crew_.apps().front(), input, output);
  return {output.spec(), {1}, plan.reports()};
}

SlabSummary Runner::run(const NDArray& input, NDArray& output) {
  if (crew_.sharing().team.size > 1)
    throw UsageError("a team shares files, not arrays in memory; leave the team out for those");
  if (const ArraySpec result = steps_.output(input.spec()); output.spec() != result) {
    throw UsageError(fmt::format("the steps give {}, and the output array is {}", to_string(result),
                                 to_string(output.spec())));
  }
  if (input.overlaps(output))
    throw UsageError("slabs cannot write over their own input; give another output array");
  if (Plan* const plan = crew_.plan_whole(steps_, input.spec()))
    return run_whole(*plan, input, output);

  const Source source = source_in(input, crew_.apps());
  const Target target = target_in(output, crew_.apps());
  Schedule schedule(crew_, stashes_in_memory(crew_.apps()));
  schedule.rehearse(steps_, input.spec(), source.pattern, target.pattern);
  return schedule.run(steps_, source, target);
}

SlabSummary Runner::run(const StoredArray& input, const Destination& destination) {
  const auto& [location, options, save] = destination;
  const ArraySpec result = steps_.output(input.spec);
  const Geometry geometry = steps_.geometry(input.spec, input.geometry);
  if (Plan* const plan = crew_.plan_whole(steps_, input.spec)) {
    XData output(NDArray(result), geometry, input.name);
    SlabSummary summary = run_whole(*plan, input.load(), output.array());
    // Saving may need room, so the input goes first.
    crew_.apps().front().trim_pool();
    save(output);
    return summary;
  }

  const Team& team = crew_.sharing().team;
  const bool is_direct = is_written_in_parts(location, options) && result.shape.count() > 0;
  const auto begin = [&, &to = destination] {
    return begin_saving(to.location, result, geometry, input.name, to.options);
  };
  const auto file = is_direct ? std::make_shared<SharedFile>(team, location.path, result, begin)
                              : SharedFile::bare(team, location.path, result);
  const Target target = file->target();
  Schedule schedule(crew_, stashes_beside(team, location.path));
  schedule.rehearse(steps_, input.spec, pattern_of(input), target.pattern);
  SlabSummary summary = schedule.run(steps_, source_in(input), target);
  if (is_direct) {
    file->commit();
    return summary;
  }
  const StoredArray values = file->reopen();
  if (team.rank == 0) save({values.load(), geometry, input.name});
  wait_for_all(team);
  return summary;
}

void Runner::explain(const StoredArray& input,
                     const std::function<void(const Cut*, const Plan&)>& show) {
  if (const Plan* const plan = crew_.plan_whole(steps_, input.spec)) return show(nullptr, *plan);
  Schedule(crew_, {file_pattern(), {}})
      .rehearse(steps_, input.spec, pattern_of(input), file_pattern(),
                [&](const Cut& cut, const Plan& plan) { show(&cut, plan); });
}

}  // namespace detail

SlabRunner::SlabRunner(std::vector<CLapp> apps, Pipeline steps, Sharing sharing)
    : runner_(std::make_unique<detail::Runner>(std::move(apps), std::move(steps),
                                               std::move(sharing))) {}

SlabRunner::SlabRunner(SlabRunner&&) noexcept = default;
SlabRunner& SlabRunner::operator=(SlabRunner&&) noexcept = default;
SlabRunner::~SlabRunner() = default;

SlabSummary SlabRunner::run(const std::string& input, const std::string& output,
                            const LoadOptions& load_options, const SaveOptions& save_options) {
  const Location from = parse_location(input);
  const Location to = parse_location(output);
  check_writable(to, save_options);
  const StoredArray stored = ArrayFile(from.path, load_options).open(from.name);
  return runner_->run(
      stored, {to, save_options, [&](const XData& whole) { save(output, whole, save_options); }});
}

SlabSummary SlabRunner::run(const NDArray& input, NDArray& output) {
  return runner_->run(input, output);
}

}  // namespace ndcl
