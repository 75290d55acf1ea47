#include "io/nifti/fields.hpp"

#include <algorithm>
#include <cstring>

#include "core/arithmetic.hpp"
#include "io/elements.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::size_t max_extension_bytes = std::size_t{256} << 20;
constexpr std::size_t max_extensions = 65536;
/// Its size, which counts these, and its code.
constexpr std::size_t extension_head_bytes = 8;

std::string text_in(std::span<const char> field) {
  return {field.begin(), std::ranges::find(field, '\0')};
}

void set_text(std::span<char> field, std::string_view text) {
  std::ranges::copy(text.substr(0, field.size()), field.begin());
}

}  // namespace

template <class Header>
NiftiFields fields_of(const Header& header) {
  NiftiFields fields;
  const auto rank = static_cast<std::size_t>(header.dim[0]);
  fields.padded_rank = header.dim[rank] == 1 ? rank : 0;
  fields.intent = {header.intent_code,
                   {header.intent_p1, header.intent_p2, header.intent_p3},
                   text_in(header.intent_name)};
  fields.description = text_in(header.descrip);
  fields.auxiliary_file = text_in(header.aux_file);
  // Two bits count each from 1, as Axis does x, y and z.
  for (std::size_t i = 0; i < fields.encoded_axes.size(); ++i)
    fields.encoded_axes.at(i) = static_cast<Axis>(header.dim_info >> 2 * i & 3);
  fields.slices = {header.slice_code, header.slice_start, header.slice_end, header.slice_duration};
  fields.time_offset = header.toffset;
  return fields;
}

template <class Header>
void set_fields(Header& header, const NiftiFields& fields, const Geometry& geometry,
                const AxisOrder& order) {
  set(header.intent_code, fields.intent.code);
  set(header.intent_p1, fields.intent.parameters[0]);
  set(header.intent_p2, fields.intent.parameters[1]);
  set(header.intent_p3, fields.intent.parameters[2]);
  set_text(header.intent_name, fields.intent.name);
  set_text(header.descrip, fields.description);
  set_text(header.aux_file, fields.auxiliary_file);
  std::size_t slots = 0;
  for (std::size_t i = 0; i < fields.encoded_axes.size(); ++i) {
    for (std::size_t slot = 0; slot < 3; ++slot) {
      const Axis name = name_at(geometry, order[slot]);
      if (name != Axis::unknown && name == fields.encoded_axes.at(i)) slots |= (slot + 1) << 2 * i;
    }
  }
  set(header.dim_info, slots);
  set(header.slice_code, fields.slices.code);
  set(header.slice_start, fields.slices.first);
  set(header.slice_end, fields.slices.last);
  set(header.slice_duration, fields.slices.duration);
  set(header.toffset, fields.time_offset);
}

template NiftiFields fields_of(const nifti_1_header&);
template NiftiFields fields_of(const nifti_2_header&);
template void set_fields(nifti_1_header&, const NiftiFields&, const Geometry&, const AxisOrder&);
template void set_fields(nifti_2_header&, const NiftiFields&, const Geometry&, const AxisOrder&);

std::vector<NiftiFields::Extension> parse_extensions(const ByteSource& bytes, std::size_t offset,
                                                     std::size_t end, std::endian order) {
  std::vector<NiftiFields::Extension> extensions;
  if (number_in(bytes(offset, 1), order) == 0) return extensions;
  // As the standard says, one that does not fit is ignored.
  for (std::size_t at = offset + extension_flag_bytes; at + extension_head_bytes <= end;) {
    const std::string head = bytes(at, extension_head_bytes);
    const std::size_t size = number_in(head.substr(0, 4), order);
    if (head.size() < extension_head_bytes || size < extension_head_bytes || size > end - at) break;
    if (at + size > max_extension_bytes || extensions.size() == max_extensions)
      throw UsageError("its extensions are more than 256 MiB, or more than 65536");
    extensions.push_back({static_cast<std::int32_t>(number_in(head.substr(4), order)),
                          bytes(at + extension_head_bytes, size - extension_head_bytes)});
    at += size;
  }
  return extensions;
}

std::string format_extensions(const std::vector<NiftiFields::Extension>& extensions) {
  std::string bytes(extension_flag_bytes, '\0');
  bytes.front() = extensions.empty() ? '\0' : '\1';
  for (const auto& [code, content] : extensions) {
    const std::size_t size = round_up(extension_head_bytes + content.size(), 16);
    const std::array head{static_cast<std::int32_t>(size), code};
    const std::size_t end = bytes.size() + size;
    bytes.append(reinterpret_cast<const char*>(head.data()), sizeof(head))
        .append(content)
        .resize(end);
  }
  return bytes;
}

}  // namespace ndcl
