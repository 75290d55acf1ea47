#pragma once

#include <memory>

#include "io/output_file.hpp"
#include "io/ranges.hpp"

// A file that is complete but for its values, which any threads and processes then write in parts.

namespace ndcl {

/// Where a file keeps the values.
struct Room {
  std::size_t offset = 0;
  /// Not 0 if the imaginary parts lie apart from the real ones.
  std::size_t imaginary_offset = 0;
  /// Set if real values are stored in a wider type: complex64 or uint16.
  std::optional<DType> widened{};
  AxisOrder order{};
};

/// What saving into a MAT or HDF5 file takes the place of.
enum class Replacing {
  file,
  /// Whatever has the name, which the user gave.
  variable,
  /// Only a numeric array of the name, which ndcl chose.
  array
};

struct Blank {
  /// Makes the file with that header, and takes room for `bytes` after it.
  static Blank with_header(const std::filesystem::path& path, std::string_view header,
                           std::size_t bytes);

  /// Writes all values, a few megabytes at a time.
  void write(const ArraySpec& spec, const PartReader& values) const;
  /// Writes them at once, and commits.
  void fill(const NDArray& array) const;
  void commit() const;

  std::unique_ptr<OutputFile> file;
  Room room{};
  /// Null unless the format has its header in a file of its own.
  std::unique_ptr<OutputFile> sidecar{};
  /// If set, it is given the temporary file once that has all values, to complete the header.
  std::function<void(const std::filesystem::path&)> finish{};
};

/// The file must outlive the writer.
PartWriter writing_into(const OutputFile& file, const ArraySpec& spec, const Room& room);

}  // namespace ndcl
