#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/signature.hpp"

namespace ndcl::detail {

/// A compiled program. Drivers need not describe the arguments of a binary, so they are kept too.
struct StoredProgram {
  std::vector<unsigned char> binary;
  std::vector<Signature> signatures;
};

/// Compiled programs on disk, one file each. It is only a cache: an entry that is missing, damaged
/// or cannot be written costs a compilation and nothing else.
class BinaryStore {
 public:
  explicit BinaryStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] bool is_enabled() const { return !folder_.empty(); }
  [[nodiscard]] std::optional<StoredProgram> read(const std::string& key) const;
  [[nodiscard]] bool can_write() const;
  void write(const std::string& key, const StoredProgram& program) const;

 private:
  [[nodiscard]] std::filesystem::path path_for(const std::string& key) const;

  std::filesystem::path folder_;
};

}  // namespace ndcl::detail
