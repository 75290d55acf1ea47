#pragma once

#include <iosfwd>
#include <optional>
#include <set>
#include <string>

#include "ndcl/io/array_reader.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// Where a result will go, checked before any work is spent on it.
class ArrayWriter {
 public:
  /// The most values that a stream is given.
  static constexpr std::size_t max_printed = 1'000'000;

  /// Throws unless the location's format, name and folder allow saving to it in that way.
  explicit ArrayWriter(const std::string& location, const SaveOptions& options = {});

  /// For what is made of `origin`. Back in its own MAT file, it replaces that variable and keeps
  /// the others. In OpenCLIPER's layout, the origin's maps, masks and trajectories come along if
  /// the shape is unchanged.
  ArrayWriter(const std::string& location, const SaveOptions& options, const ArrayReader& origin);

  /// As the text of a .tsv file. The stream must outlive the writer, whose location is then empty.
  explicit ArrayWriter(std::ostream& text) : text_(&text) {}

  [[nodiscard]] const Location& location() const& { return location_; }
  [[nodiscard]] Location location() const&& { return location_; }
  [[nodiscard]] const SaveOptions& options() const& { return options_; }
  [[nodiscard]] SaveOptions options() const&& { return options_; }

  /// Throws if the result is text, and such an array cannot be that.
  void check(const Shape& shape) const;

  /// The variables of a MAT or HDF5 file that saving an array with that name and shape writes.
  [[nodiscard]] std::set<std::string> variables(const std::string& name, const Shape& shape) const;

  /// Whether saving an array with that name would destroy what the reader reads.
  [[nodiscard]] bool replaces(const ArrayReader& reader, const std::string& name) const;

  /// Whether the origin has maps, masks or trajectories that such a result goes without.
  [[nodiscard]] bool drops_companions(const Shape& shape) const;

  /// As the function `save` does.
  void save(const XData& data) const;

 private:
  [[nodiscard]] bool keeps_companions(const Shape& shape) const;

  Location location_;
  SaveOptions options_;
  std::ostream* text_ = nullptr;
  std::optional<ArrayReader> origin_;
};

}  // namespace ndcl
#pragma GCC visibility pop
