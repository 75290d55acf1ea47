#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ndcl/io/array_reader.hpp"
#include "ndcl/process/process.hpp"
#include "ndcl/runtime/sharing.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct KspaceOptions {
  /// Its `axes` name those of the k-space. Its `spacing` is not used.
  LoadOptions load{};
  /// Their axes find those of the k-space by name if both have names, and else by
  /// their lengths. By default the mask follows from the zeros, and the maps are estimated.
  std::optional<ArrayReader> mask{};
  std::optional<ArrayReader> maps{};
  /// If not 0, the coils are first compressed to this many.
  std::size_t coils = 0;
};

/// K-space with its mask and maps, each from a file or from memory. It serves one call of `load` or
/// `reconstruct`.
class KspaceFile {
 public:
  /// Opens no device. Throws FileError, or UsageError if the axes are unknown or the mask does not
  /// fit.
  explicit KspaceFile(const std::string& location, const KspaceOptions& options = {});
  explicit KspaceFile(XData samples, const KspaceOptions& options = {});

  /// A line for each sign that the axes or the method's options are not what the data need.
  [[nodiscard]] std::vector<std::string> notes(const Process& method) const;

  [[nodiscard]] KData load(const CLapp& app) &&;

  /// As `reconstruct_in_batches`, but where the format allows, only the slices of a batch are read.
  [[nodiscard]] XData reconstruct(const std::vector<CLapp>& apps, const Process& method,
                                  const Sharing& sharing = {}, const Monitor& monitor = {}) &&;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace ndcl
#pragma GCC visibility pop
