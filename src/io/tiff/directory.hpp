#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

// The structure of a TIFF file to write, in this machine's byte order. libtiff would take a tenth
// of a millisecond for each page, and places a strip only by writing it.

namespace ndcl {

/// Where the values of a page lie, which are one strip.
struct Strip {
  std::uint64_t offset;
  std::uint64_t bytes;
};

/// The header and the directories of all pages, which have the same tags. Only the first has the
/// description.
class TiffDirectories {
 public:
  explicit TiffDirectories(std::string_view description);

  void set_short(std::uint16_t tag, std::size_t value, std::size_t times = 1);
  void set_shorts(std::uint16_t tag, std::span<const std::uint16_t> values);
  void set_long(std::uint16_t tag, std::size_t value);
  /// To the nearest fraction, for a positive number.
  void set_rational(std::uint16_t tag, double value);

  /// The start of a file in which at most so many bytes follow. It is a BigTIFF if it must be.
  /// Its length does not depend on the strips.
  [[nodiscard]] std::string bytes(std::span<const Strip> strips, std::size_t following) const;

 private:
  struct Field {
    std::uint16_t type;
    std::size_t count;
    std::string values;
  };

  template <class Offset>
  [[nodiscard]] std::string bytes_with(std::span<const Strip> strips) const;

  std::map<std::uint16_t, Field> fields_;
};

}  // namespace ndcl
