#pragma once

#include "core/atomic_file.hpp"
#include "ndcl/slabs/file_job.hpp"
#include "slabs/files/shared_file.hpp"

namespace ndcl::detail {

/// By the names of outputs. One that is missing has its own.
using MemoryOrders = std::map<std::string, MemoryOrder>;

/// The outputs of a job while they are written. They appear together on `commit`, or never. All
/// ranks must make the same calls.
class OutputFiles {
 public:
  OutputFiles(const Team& team, const FileJob& job, const Outline& outline, MemoryOrders orders);
  /// A single one, whose name is empty, and whose slabs are of its values in that order. The other
  /// arguments must outlive it.
  OutputFiles(const Team& team, const ArrayWriter& writer, const ArrayInfo& info,
              const std::string& own_name, MemoryOrder memory);

  /// Where the slabs of each output go.
  [[nodiscard]] std::vector<Target> open(const std::function<bool(const std::string&)>& is_table);
  /// That of the first output, once it is open.
  [[nodiscard]] const SharedFile& first() const { return *outputs_.front().file; }
  /// Where temporary files go.
  [[nodiscard]] std::filesystem::path neighbour() const;

  /// Either after the last slab, or for whole values by their names.
  void commit();
  void commit(const std::map<std::string, NDArray>& arrays);

 private:
  struct Output {
    std::string name;
    const ArrayWriter& writer;
    const ArrayInfo& info;
    /// Of a MAT variable.
    const std::string& own_name;
    MemoryOrder memory{};
    std::shared_ptr<SharedFile> file{};
    /// Whether that is the output itself, and not only its values.
    bool is_direct = false;
    /// In place of a file.
    NDArray table{};
  };

  void open_batch();
  void save_all(const std::function<void(const Output&)>& save);
  static Blank begin(const Output& output);
  static bool can_begin(const Output& output);

  const Team& team_;
  std::vector<Output> outputs_;
  std::optional<FileBatch> batch_;
};

}  // namespace ndcl::detail
