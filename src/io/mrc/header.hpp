#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "ndcl/data/geometry.hpp"

namespace ndcl {

/// The header of MRC2014, with the names of its specification.
struct MrcHeader {
  std::array<std::int32_t, 3> n;
  std::int32_t mode;
  std::array<std::int32_t, 3> nstart;
  std::array<std::int32_t, 3> m;
  std::array<float, 3> cella;
  std::array<float, 3> cellb;
  std::array<std::int32_t, 3> map_crs;
  float dmin;
  float dmax;
  float dmean;
  std::int32_t ispg;
  std::int32_t nsymbt;
  std::array<std::int32_t, 2> extra;
  std::array<char, 4> exttyp;
  std::int32_t nversion;
  std::array<std::int32_t, 4> more_extra;
  /// NINT and NREAL.
  std::array<std::int16_t, 2> record_layout;
  std::array<std::int32_t, 5> further_extra;
  std::int32_t imod_stamp;
  std::int32_t imod_flags;
  std::array<std::int32_t, 9> last_extra;
  std::array<float, 3> origin;
  std::array<char, 4> map;
  std::array<std::uint8_t, 4> machst;
  float rms;
  std::int32_t nlabl;
  std::array<std::array<char, 80>, 10> labels;
};
static_assert(sizeof(MrcHeader) == 1024);

/// The modes that an array has no type for.
enum class MrcPacking { none, half, complex_int16, four_bits };

struct MrcLayout {
  /// Columns, rows and sections, and then volumes in a stack of them.
  ArraySpec spec;
  MrcPacking packing;
  std::endian order;
  std::size_t offset;
  Geometry geometry;
};

/// `bytes` gives up to `count` of the file's from an offset. `names_stack` is whether its ending is
/// that of an image stack. Throws UsageError with the cause.
MrcLayout parse_mrc_header(
    const std::function<std::string(std::size_t offset, std::size_t count)>& bytes,
    bool names_stack);

struct MrcStart {
  MrcHeader header;
  std::string extended;
};

/// For an array whose axes are in the file's order. Its statistics are marked as unknown.
MrcStart make_mrc_header(const ArraySpec& stored, Geometry geometry, bool is_stack, bool is_ccp4);

}  // namespace ndcl
