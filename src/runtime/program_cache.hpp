#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "ndcl/runtime/clapp.hpp"
#include "runtime/binary_store.hpp"
#include "runtime/recorder.hpp"

namespace ndcl::detail {

struct BuiltProgram {
  cl::Program handle;
  std::vector<Signature> signatures;
  std::string source;
  /// What the compiler had to say; see `ProgramCache::build_with_log`.
  std::string log{};
};

/// Builds each source once: it is looked for in memory, then on disk, and only then compiled.
class ProgramCache {
 public:
  ProgramCache(const Device& device, const cl::Context& context, Recorder& recorder,
               const AppOptions& options);

  /// `source` must be self-contained; see `expand_source`. Throws BuildError.
  std::shared_ptr<const BuiltProgram> get(const std::string& source,
                                          const std::string& more_options = {});

  /// Keeps nothing, and lets the compiler warn, which some do on stderr too.
  std::shared_ptr<const BuiltProgram> build_with_log(const std::string& source,
                                                     const std::string& more_options);

  [[nodiscard]] std::vector<unsigned char> binary_of(const cl::Program& program) const;

 private:
  struct Slot {
    std::mutex building;
    std::shared_ptr<const BuiltProgram> program;
    /// See `Drafting`.
    std::shared_ptr<const BuiltProgram> draft;
    int draft_uses = 0;
  };

  [[nodiscard]] std::string options_with(const std::string& more) const;
  [[nodiscard]] std::string key_for(const std::string& source, const std::string& options) const;
  /// Null unless it is on disk.
  [[nodiscard]] std::shared_ptr<const BuiltProgram> load(const std::string& source,
                                                         const std::string& options) const;
  std::shared_ptr<const BuiltProgram> build(const std::string& source, const std::string& options);
  [[nodiscard]] cl::Program compile(const std::string& source, const std::string& options) const;
  /// Empty if the driver no longer takes its own binary.
  [[nodiscard]] std::optional<cl::Program> restore(const std::vector<unsigned char>& binary,
                                                   const std::string& options) const;

  const Device& device_;
  const cl::Context& context_;
  Recorder& recorder_;
  std::string options_;
  BinaryStore store_;
  std::function<void(bool)> on_compile_;
  std::mutex slots_mutex_;
  /// By source and further options.
  std::map<std::pair<std::string, std::string>, Slot> slots_;
};

}  // namespace ndcl::detail
