#include "sandbox/running/guarded_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "system/console.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t guard_bytes = std::size_t{64} << 10;
/// As floats, NaN and about 12.
constexpr std::byte first_poison{0xFF};
constexpr std::byte second_poison{0x41};

/// A kernel that copies from outside another array must not seem to have left this one alone.
std::byte own_poison(std::byte poison, std::size_t array) {
  return poison == first_poison ? poison : poison ^ static_cast<std::byte>(array % 32);
}

std::optional<std::string> find_unwritten(const BoundArray& bound, const NDArray& first,
                                          const NDArray& second, std::byte poison) {
  const auto a = first.read<std::byte>();
  const auto b = second.read<std::byte>();
  // The smallest part that a kernel stores: half of a complex value, for one.
  const std::size_t part = size_of(real_of(first.dtype()));
  const std::size_t size = size_of(first.dtype());
  std::size_t count = 0;
  std::size_t earliest = 0;
  for (std::size_t byte = 0; byte < a.size(); byte += part) {
    std::size_t same = 0;
    while (same < part && a[byte + same] == first_poison && b[byte + same] == poison) ++same;
    if (same < part) continue;
    if (count++ == 0) earliest = byte / size;
    byte = byte / size * size + size - part;
  }
  if (count == 0) return std::nullopt;
  if (count == first.count())
    return fmt::format(
        "{0} is never written; if it is an input, give {0}.from=PATH or declare it const",
        bound.name);
  Position position = first.shape().position_of(earliest);
  if (const Position stored = position; !bound.layout.order.empty()) {
    for (std::size_t axis = 0; axis < stored.size(); ++axis)
      position[bound.layout.order[axis]] = stored[axis];
  }
  return fmt::format(
      "{0} has {1} of {2} elements that are never written, the first at ({3}); if that is meant, "
      "add {0}.from=zeros, or {0}=scratch",
      bound.name, count, first.count(), fmt::join(position, ","));
}

double median_of(std::vector<double>& values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

GuardedRun::GuardedRun(const CLapp& app, std::span<const UserKernel> kernels,
                       const BoundCall& bound, const KernelRequest& request, Announce announce)
    : app_(app),
      kernels_(kernels),
      bound_(bound),
      request_(request),
      announce_(std::move(announce)) {
  launchers_.reserve(kernels.size());
  for (const UserKernel& kernel : kernels)
    launchers_.emplace_back(app, kernel.instance(app, *kernel.program));
  for (const BoundLaunch& launch : bound.launches) launchers_[launch.kernel].check(launch);

  using Task = KernelRequest::Task;
  const bool is_simulated = request.task == Task::simulate || request.task == Task::trace;
  arrays_.reserve(bound.arrays.size());
  for (std::size_t i = 0; i < bound.arrays.size(); ++i) {
    const bool is_given =
        request.task == Task::trace && i < request.arrays.size() && bound.arrays[i].is_output;
    arrays_.emplace_back(bound.arrays[i], is_simulated ? 0 : guard_bytes,
                         is_given ? &request.arrays[i].data->array() : nullptr);
  }
}

std::vector<Argument> GuardedRun::arguments() {
  std::vector<Argument> arguments;
  arguments.reserve(arrays_.size());
  for (GuardedArray& array : arrays_) arguments.push_back(array.argument(app_));
  return arguments;
}

void GuardedRun::launch(Launcher& launcher, const BoundLaunch& launch) {
  announce_(Stage::running);
  launcher.launch(app_, launch, arguments());
  app_.finish();
}

std::vector<ProfileEntry> GuardedRun::run(std::size_t first, std::size_t end) {
  const std::vector<Argument> arrays = arguments();
  announce_(Stage::running);
  for (const BoundLaunch& launch : std::span(bound_.launches).subspan(first, end - first))
    launchers_[launch.kernel].launch(app_, launch, arrays);
  app_.finish();
  std::vector<ProfileEntry> entries = app_.take_profile();
  std::erase_if(entries,
                [](const ProfileEntry& entry) { return entry.activity != Activity::kernel; });
  return entries;
}

void GuardedRun::note_stray_writes(std::size_t kernel) {
  if (!strays_.empty()) return;
  const std::string culprit = kernels_.size() > 1 ? fmt::format(", by kernel {}, {}", kernel + 1,
                                                                kernels_[kernel].signature.name)
                                                  : "";
  for (const GuardedArray& array : arrays_) {
    for (const std::string& stray : array.stray_writes()) strays_.push_back(stray + culprit);
  }
}

std::vector<NDArray> GuardedRun::run_on(std::byte poison, std::size_t launches,
                                        const std::function<void(std::size_t)>& before_kernel) {
  for (std::size_t i = 0; i < arrays_.size(); ++i) arrays_[i].reset(own_poison(poison, i));
  strays_.clear();
  for (std::size_t first = 0, end = 0; first < launches; first = end) {
    const std::size_t kernel = bound_.launches[first].kernel;
    while (end < launches && bound_.launches[end].kernel == kernel) ++end;
    if (before_kernel) before_kernel(kernel);
    run(first, end);
    note_stray_writes(kernel);
  }
  std::fflush(stdout);
  std::vector<NDArray> outputs(arrays_.size());
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    if (bound_.arrays[i].is_output) outputs[i] = arrays_[i].values();
  }
  return outputs;
}

void GuardedRun::find_cause(std::size_t array, const NDArray& first, const NDArray& second,
                            std::vector<NDArray>& again, KernelReport& report) {
  const BoundArray& bound = bound_.arrays[array];
  if (const auto unwritten = find_unwritten(bound, first, second, own_poison(second_poison, array)))
    return report.faults.push_back(*unwritten);
  if (again.empty()) again = run_on(first_poison, bound_.launches.size());
  if (!compare_output("", again[array], first, {request_.tolerance, request_.absolute_tolerance})
           .matches) {
    return report.notes.push_back(
        bound.name +
        " varies from run to run, through atomics or a race; a check under "
        "Oclgrind finds a race");
  }
  report.faults.push_back(fmt::format(
      "{0} depends on memory that has no value: the kernel reads outside an array, which a check "
      "under "
      "Oclgrind would find, or reads an output, which then needs values as in {0}.from=PATH",
      bound.name));
}

std::vector<NDArray> GuardedRun::examine(KernelReport& report) {
  std::vector<NDArray> first = run_on(first_poison, bound_.launches.size());
  report.faults = strays_;
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    const BoundArray& array = bound_.arrays[i];
    if (array.lacks_const && !array.is_output && !arrays_[i].is_unchanged())
      report.faults.push_back(
          fmt::format("{0} was taken for an input, and is written; give {0}.from=", array.name));
  }
  if (request_.task == KernelRequest::Task::try_variant) return first;

  // The kernel would print the same again.
  const system::Silence silence;
  const std::vector<NDArray> second = run_on(second_poison, bound_.launches.size());
  if (!strays_.empty()) report.faults = strays_;
  std::vector<NDArray> again;
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    if (bound_.arrays[i].is_result &&
        !compare_output("", second[i], first[i], {request_.tolerance, request_.absolute_tolerance})
             .matches)
      find_cause(i, first[i], second[i], again, report);
  }
  return first;
}

GuardedRun::Times GuardedRun::time() {
  const system::Silence silence;
  const auto start = std::chrono::steady_clock::now();
  std::vector<double> times;
  std::vector<std::vector<double>> of_launches(bound_.launches.size());
  const auto has_enough = [&] {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    return times.size() >= (spent.count() > 0.5    ? 3
                            : spent.count() > 0.02 ? 7
                                                   : 51) ||
           (times.size() >= 3 && std::ranges::min(times) > request_.hopeless_seconds);
  };
  while (!has_enough()) {
    for (GuardedArray& array : arrays_) array.restore();
    const std::vector<ProfileEntry> entries = run(0, bound_.launches.size());
    times.push_back(entries.empty()
                        ? 0
                        : entries.back().start - entries.front().start + entries.back().seconds);
    // An empty grid has no entry.
    for (std::size_t i = 0, entry = 0; i < of_launches.size(); ++i)
      of_launches[i].push_back(bound_.launches[i].global.count() > 0 ? entries.at(entry++).seconds
                                                                     : 0);
  }
  const std::size_t runs = times.size();
  const double median = median_of(times);
  Times result{
      {.seconds = median,
       .spread_seconds = times[runs - 1 - runs / 4] - times[runs / 4],
       .runs = runs,
       .bytes_per_second = median > 0 ? static_cast<double>(bytes_moved(bound_)) / median : 0},
      {}};
  std::ranges::transform(of_launches, std::back_inserter(result.launches), median_of);
  return result;
}

std::size_t bytes_moved(const BoundCall& bound) {
  std::size_t bytes = 0;
  for (const BoundArray& array : bound.arrays)
    bytes += array.stored().bytes() * (array.is_output && array.initial ? 2 : 1);
  return bytes;
}

}  // namespace ndcl::detail
