#pragma once

#include <nifti2_io.h>

#include <bit>
#include <functional>
#include <string>

#include "data/axis_order.hpp"
#include "data/header_fields.hpp"

namespace ndcl {

// The fields of a NIfTI header that a Geometry has no member for. Header is that of NIfTI-1 or -2.

/// Gives `count` bytes from an offset, or fewer where the file ends.
using ByteSource = std::function<std::string(std::size_t offset, std::size_t count)>;

constexpr std::size_t extension_flag_bytes = 4;

template <class Field>
void set(Field& field, auto value) {
  field = static_cast<Field>(value);
}

/// All but the forms and the extensions.
template <class Header>
NiftiFields fields_of(const Header& header);
template <class Header>
void set_fields(Header& header, const NiftiFields& fields, const Geometry& geometry,
                const AxisOrder& order);

/// Those that lie between the flag at `offset` and `end`. Throws UsageError if they are too large.
std::vector<NiftiFields::Extension> parse_extensions(const ByteSource& bytes, std::size_t offset,
                                                     std::size_t end, std::endian order);
/// With the flag before them.
std::string format_extensions(const std::vector<NiftiFields::Extension>& extensions);

}  // namespace ndcl
