#include "data/image_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

struct ImageTraits {
  std::string_view name;
  cl_mem_object_type object;
  /// The query for the largest length of each axis that this type has.
  std::vector<cl_device_info> limits;
};

ImageTraits traits_of(ImageType type) {
  switch (type) {
    case ImageType::image1d:
      return {"1-D image", CL_MEM_OBJECT_IMAGE1D, {CL_DEVICE_IMAGE2D_MAX_WIDTH}};
    case ImageType::image2d:
      return {"2-D image",
              CL_MEM_OBJECT_IMAGE2D,
              {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT}};
    case ImageType::image3d:
      return {
          "3-D image",
          CL_MEM_OBJECT_IMAGE3D,
          {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH}};
    default:
      return {"2-D image array",
              CL_MEM_OBJECT_IMAGE2D_ARRAY,
              {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT,
               CL_DEVICE_IMAGE_MAX_ARRAY_SIZE}};
  }
}

struct ChannelType {
  cl_channel_type code;
  DType dtype;
  ImageValues values;
  cl_uint one;
};

constexpr auto channel_types = std::to_array<ChannelType>(
    {{CL_UNSIGNED_INT8, DType::uint8, ImageValues::plain, 1},
     {CL_UNSIGNED_INT8, DType::boolean, ImageValues::plain, 1},
     {CL_UNSIGNED_INT16, DType::uint16, ImageValues::plain, 1},
     {CL_UNSIGNED_INT32, DType::uint32, ImageValues::plain, 1},
     {CL_SIGNED_INT8, DType::int8, ImageValues::plain, 1},
     {CL_SIGNED_INT16, DType::int16, ImageValues::plain, 1},
     {CL_SIGNED_INT32, DType::int32, ImageValues::plain, 1},
     {CL_FLOAT, DType::float32, ImageValues::plain, std::bit_cast<cl_uint>(1.0F)},
     {CL_UNORM_INT8, DType::uint8, ImageValues::normalized, 0xFF},
     {CL_UNORM_INT16, DType::uint16, ImageValues::normalized, 0xFFFF},
     {CL_SNORM_INT8, DType::int8, ImageValues::normalized, 0x7F},
     {CL_SNORM_INT16, DType::int16, ImageValues::normalized, 0x7FFF},
     {CL_HALF_FLOAT, DType::uint16, ImageValues::half, 0x3C00}});

std::string cannot_be(const ArraySpec& spec, ImageType type, std::string_view cause) {
  return fmt::format("a {} array cannot be a {}: {}", to_string(spec), traits_of(type).name, cause);
}

const ChannelType& channel_type_of(const ArraySpec& spec, ImageType type, ImageValues values) {
  const auto found = std::ranges::find_if(channel_types, [&](const ChannelType& known) {
    return known.dtype == real_of(spec.dtype) && known.values == values;
  });
  if (found != channel_types.end()) return *found;
  throw UsageError(cannot_be(spec, type,
                             values == ImageValues::plain
                                 ? "images hold at most 32 bits a channel; cast it or use a buffer"
                             : values == ImageValues::half
                                 ? "the bits of half precision are uint16"
                                 : "only integers of 8 or 16 bits can be normalized"));
}

bool supports(const Runtime& runtime, cl_mem_object_type object, cl_image_format wanted) {
  const auto list = [&](cl_uint room, cl_image_format* formats, cl_uint* count) {
    check(clGetSupportedImageFormats(runtime.context(), CL_MEM_READ_WRITE, object, room, formats,
                                     count),
          "listing image formats");
  };
  cl_uint count = 0;
  list(0, nullptr, &count);
  std::vector<cl_image_format> formats(count);
  if (count > 0) list(count, formats.data(), nullptr);
  return std::ranges::any_of(formats, [&](cl_image_format format) {
    return format.image_channel_order == wanted.image_channel_order &&
           format.image_channel_data_type == wanted.image_channel_data_type;
  });
}

}  // namespace

ImageContents contents_of(const cl::Image& image) {
  const auto object = query<cl_mem_object_type>(clGetMemObjectInfo, image(), CL_MEM_TYPE);
  const auto format = query<cl_image_format>(clGetImageInfo, image(), CL_IMAGE_FORMAT);
  const auto info = [&](cl_image_info what) {
    return query<std::size_t>(clGetImageInfo, image(), what);
  };
  constexpr std::array types{ImageType::image1d, ImageType::image2d, ImageType::image3d,
                             ImageType::image2d_array};
  const auto type =
      std::ranges::find(types, object, [](ImageType one) { return traits_of(one).object; });
  const auto channel =
      std::ranges::find(channel_types, format.image_channel_data_type, &ChannelType::code);
  if (type == types.end() || channel == channel_types.end() ||
      channel->values == ImageValues::half) {
    throw UsageError(
        "cannot borrow this cl::Image; it takes 1 to 3 axes or an array of 2-D images, with "
        "channels of whole bytes and no half precision");
  }

  const DType dtype = channel->dtype;
  std::vector lengths{info(CL_IMAGE_WIDTH), info(CL_IMAGE_HEIGHT),
                      info(*type == ImageType::image3d ? CL_IMAGE_DEPTH : CL_IMAGE_ARRAY_SIZE)};
  lengths.resize(traits_of(*type).limits.size());
  const Shape pixels(lengths);
  if (const std::size_t channels = info(CL_IMAGE_ELEMENT_SIZE) / size_of(dtype); channels > 1)
    lengths.insert(lengths.begin(), channels);
  return {{Shape(lengths), dtype},
          pixels,
          *type,
          format.image_channel_order == CL_R && channel->values == ImageValues::plain};
}

Pixels pixels_of(const ArraySpec& spec, ImageType type) {
  const Shape& shape = spec.shape;
  const std::size_t axes = traits_of(type).limits.size();
  if (shape.significant_rank() <= axes) return {shape, is_complex(spec.dtype) ? 2U : 1U};
  if (shape.significant_rank() == axes + 1 && !is_complex(spec.dtype)) {
    if (shape[axes] <= 4) return {shape.with(axes, 1), shape[axes], true};
    if (shape[0] <= 4) return {{shape[1], shape[2], shape[3]}, shape[0]};
  }
  throw UsageError(cannot_be(spec, type,
                             "it has too many axes, of which the first or the last may have up to "
                             "4 real channels; take a frame or reshape it"));
}

ImageLayout image_layout(const Runtime& runtime, const ArraySpec& spec, ImageType type,
                         ImageValues values) {
  const ImageTraits traits = traits_of(type);
  const Device& device = runtime.device;
  const auto lacks = [&](std::string_view what) {
    return DeviceError(cannot_be(spec, type, fmt::format("{} {}", device.name, what)));
  };
  if (spec.shape.count() == 0) throw UsageError(cannot_be(spec, type, "it is empty"));
  const Pixels pixels = pixels_of(spec, type);
  const ChannelType& channel = channel_type_of(spec, type, values);

  if (!device.has_images) throw lacks("has no images; use a buffer");
  for (std::size_t axis = 0; axis < traits.limits.size(); ++axis) {
    const auto limit = query<std::size_t>(clGetDeviceInfo, device.handle(), traits.limits[axis]);
    if (pixels.shape[axis] > limit)
      throw lacks(fmt::format("allows a length of {} on axis {}; use a buffer", limit, axis));
  }
  cl_image_format format{pixels.channels == 1 ? cl_channel_order{CL_R} : CL_RG, channel.code};
  const bool has_four = pixels.channels > 2 || !supports(runtime, traits.object, format);
  if (has_four) format.image_channel_order = CL_RGBA;
  if (!supports(runtime, traits.object, format))
    throw lacks("lacks the image format; cast it or use a buffer");

  cl_image_desc description{};
  description.image_type = traits.object;
  description.image_width = pixels.shape[0];
  if (traits.limits.size() > 1) description.image_height = pixels.shape[1];
  if (type == ImageType::image3d) description.image_depth = pixels.shape[2];
  if (type == ImageType::image2d_array) description.image_array_size = pixels.shape[2];
  return {pixels, format, description, has_four ? 4 : pixels.channels, channel.one};
}

}  // namespace ndcl::detail
