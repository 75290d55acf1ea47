#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <optional>
#include "ndcl/runtime/device.hpp"
#include "ndcl/sandbox/kernel_call.hpp"

namespace ndcl::detail {

/// The command that runs a program on a simulator with a device's limits and these options.
std::vector<std::string> oclgrind_command(const Device& device,
                                          const std::vector<std::string>& options);

/// Oclgrind reports a line's number and not its file, so it gets a source that is numbered through,
/// and without the hints that it lacks.
std::string for_simulator(std::string_view expanded);

/// Lines of such a source, by their numbers there.
class SimulatedLines {
 public:
  /// Takes one of `sequence_of`.
  explicit SimulatedLines(const KernelCall& call);

  [[nodiscard]] bool has(std::size_t number) const {
    return number >= 1 && number <= places_.size();
  }
  [[nodiscard]] const std::string& place(std::size_t number) const { return places_[number - 1]; }
  [[nodiscard]] const std::string& text(std::size_t number) const { return texts_[number - 1]; }

 private:
  std::vector<std::string> places_;
  std::vector<std::string> texts_;
};

/// What Oclgrind's log says that it cannot simulate, if anything.
std::optional<std::string> simulator_failure(std::string_view log);

/// The errors in Oclgrind's log, each kind once for each line of the source.
std::vector<std::string> read_oclgrind_log(std::string_view log, const KernelCall& call);

}  // namespace ndcl::detail
