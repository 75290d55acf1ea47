#include "side_by_side.hpp"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <future>
#include <string_view>

#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "progress.hpp"
#include "system/child.hpp"
#include "system/machine.hpp"

namespace ndcl::cli {
namespace {

constexpr auto helper_variable = "NDCL_SIDE_BY_SIDE";

struct Outcome {
  std::size_t result = 0;
  bool is_usage = false;
  std::array<char, 4096> failure{};
};

[[noreturn]] void help(const std::function<std::size_t(std::size_t)>& job) {
  const system::Link parent{ndcl_link_to_parent()};
  for (std::size_t number = 0; parent.receive(&number, sizeof(number));) {
    Outcome outcome;
    try {
      outcome.result = job(number);
    } catch (const std::exception& error) {
      std::string_view(error.what()).copy(outcome.failure.data(), outcome.failure.size() - 1);
      outcome.is_usage = dynamic_cast<const UsageError*>(&error) != nullptr;
    }
    if (!parent.send(&outcome, sizeof(outcome))) break;
  }
  std::_Exit(0);
}

std::size_t ask(const system::Link& helper, std::size_t number) {
  Outcome outcome;
  if (!helper.send(&number, sizeof(number)) || !helper.receive(&outcome, sizeof(outcome)))
    throw Error("a process has ended before its work");
  if (outcome.is_usage) throw UsageError(outcome.failure.data());
  if (outcome.failure.front() != '\0') throw Error(outcome.failure.data());
  return outcome.result;
}

}  // namespace

std::size_t side_by_side(std::size_t jobs, std::size_t processes, std::vector<std::string> words,
                         const std::function<std::size_t(std::size_t)>& job) {
  if (!system::environment(helper_variable).empty()) help(job);
  system::set_environment(helper_variable, "1");
  words.insert(words.begin(), text_of(system::program_path()));

  const ProgressLine line;
  std::atomic<std::size_t> next = 0;
  const auto keep_one_busy = [&] {
    const system::Child helper(words);
    std::size_t sum = 0;
    try {
      for (std::size_t number = next++; number < jobs; number = next++) {
        ProgressLine::show(fmt::format("{} of {}", number + 1, jobs));
        sum += ask(helper.link(), number);
      }
    } catch (const Error&) {
      next = jobs;
      throw;
    }
    return sum;
  };
  std::vector<std::future<std::size_t>> sums(std::min(processes, jobs));
  for (auto& sum : sums) sum = std::async(std::launch::async, keep_one_busy);
  std::size_t total = 0;
  for (auto& sum : sums) total += sum.get();
  return total;
}

}  // namespace ndcl::cli
