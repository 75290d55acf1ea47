#include "sandbox/guarded_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "sandbox/comparison.hpp"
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
    return fmt::format("{} is never written; if it is an input, declare it const", bound.name);
  return fmt::format(
      "{0} has {1} of {2} elements that are never written, the first at ({3}); if that is meant, "
      "add {0}.from=zeros",
      bound.name, count, first.count(), fmt::join(first.shape().position_of(earliest), ","));
}

}  // namespace

GuardedRun::GuardedRun(const CLapp& app, Kernel kernel, const BoundCall& bound, Announce announce,
                       bool has_guards)
    : app_(app),
      bound_(bound),
      announce_(std::move(announce)),
      launcher_(app, std::move(kernel), bound) {
  arrays_.reserve(bound.arrays.size());
  for (const BoundArray& array : bound.arrays)
    arrays_.emplace_back(array, has_guards ? guard_bytes : 0);
}

double GuardedRun::launch() {
  std::vector<Argument> arguments;
  arguments.reserve(arrays_.size());
  for (GuardedArray& array : arrays_) arguments.push_back(array.argument(app_));
  announce_(Stage::running);
  launcher_.launch(app_, arguments);
  app_.finish();
  double seconds = 0;
  for (const ProfileEntry& entry : app_.take_profile()) {
    if (entry.activity == Activity::kernel) seconds = entry.seconds;
  }
  return seconds;
}

std::vector<NDArray> GuardedRun::launch_on(std::byte poison) {
  for (std::size_t i = 0; i < arrays_.size(); ++i) arrays_[i].reset(own_poison(poison, i));
  launch();
  std::fflush(stdout);
  std::vector<NDArray> outputs(arrays_.size());
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    if (bound_.arrays[i].is_output) outputs[i] = arrays_[i].values();
  }
  return outputs;
}

void GuardedRun::add_stray_writes(std::vector<std::string>& faults) const {
  for (const GuardedArray& array : arrays_)
    std::ranges::copy(array.stray_writes(), std::back_inserter(faults));
}

std::vector<NDArray> GuardedRun::examine(KernelReport& report, std::optional<double> tolerance) {
  std::vector<NDArray> first = launch_on(first_poison);
  std::vector<std::string> strays;
  add_stray_writes(strays);
  // The kernel would print the same again.
  const system::Silence silence;
  const std::vector<NDArray> second = launch_on(second_poison);
  add_stray_writes(report.faults);
  if (report.faults.empty()) report.faults = strays;

  std::vector<NDArray> again;
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    const BoundArray& array = bound_.arrays[i];
    if (!array.is_output || compare_output("", second[i], first[i], tolerance).matches) continue;
    if (const auto unwritten =
            find_unwritten(array, first[i], second[i], own_poison(second_poison, i))) {
      report.faults.push_back(*unwritten);
      continue;
    }
    if (again.empty()) again = launch_on(first_poison);
    if (!compare_output("", again[i], first[i], tolerance).matches) {
      report.notes.push_back(array.name +
                             " varies from run to run, through atomics or a race; a check under "
                             "Oclgrind finds a race");
      continue;
    }
    report.faults.push_back(
        fmt::format("{0} depends on memory that has no value: the kernel reads outside an array, "
                    "which a check under Oclgrind "
                    "would find, or reads an output, which then needs values as in {0}.from=PATH",
                    array.name));
  }
  return first;
}

KernelTiming GuardedRun::time() {
  const system::Silence silence;
  const auto start = std::chrono::steady_clock::now();
  std::vector<double> times;
  const auto has_enough = [&] {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    return times.size() >= (spent.count() > 0.5 ? 3 : spent.count() > 0.02 ? 7 : 51);
  };
  while (!has_enough()) {
    for (GuardedArray& array : arrays_) array.restore();
    times.push_back(launch());
  }
  std::ranges::sort(times);
  const std::size_t runs = times.size();
  const double median = times[runs / 2];
  return {.seconds = median,
          .spread_seconds = times[runs - 1 - runs / 4] - times[runs / 4],
          .runs = runs,
          .bytes_per_second = median > 0 ? static_cast<double>(bytes_moved(bound_)) / median : 0};
}

std::size_t bytes_moved(const BoundCall& bound) {
  std::size_t bytes = 0;
  for (const BoundArray& array : bound.arrays)
    bytes += array.spec.bytes() * (array.is_output && array.initial ? 2 : 1);
  return bytes;
}

}  // namespace ndcl::detail
