#include "data/image_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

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

/// 0 for the types that no image holds.
cl_channel_type channel_type_of(DType dtype) {
  // clang-format off
  switch (real_of(dtype)) {
    case DType::boolean:
    case DType::uint8: return CL_UNSIGNED_INT8;
    case DType::uint16: return CL_UNSIGNED_INT16;
    case DType::uint32: return CL_UNSIGNED_INT32;
    case DType::int8: return CL_SIGNED_INT8;
    case DType::int16: return CL_SIGNED_INT16;
    case DType::int32: return CL_SIGNED_INT32;
    case DType::float32: return CL_FLOAT;
    default: return 0;
  }
  // clang-format on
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
  const std::map<cl_channel_type, DType> dtypes{
      {CL_UNSIGNED_INT8, DType::uint8},   {CL_UNORM_INT8, DType::uint8},
      {CL_UNSIGNED_INT16, DType::uint16}, {CL_UNORM_INT16, DType::uint16},
      {CL_UNSIGNED_INT32, DType::uint32}, {CL_SIGNED_INT8, DType::int8},
      {CL_SNORM_INT8, DType::int8},       {CL_SIGNED_INT16, DType::int16},
      {CL_SNORM_INT16, DType::int16},     {CL_SIGNED_INT32, DType::int32},
      {CL_FLOAT, DType::float32}};
  if (type == types.end() || !dtypes.contains(format.image_channel_data_type)) {
    throw UsageError(
        "cannot borrow this cl::Image; it takes 1 to 3 axes or an array of 2-D images, with "
        "channels of whole bytes and no half precision");
  }

  const DType dtype = dtypes.at(format.image_channel_data_type);
  std::vector lengths{info(CL_IMAGE_WIDTH), info(CL_IMAGE_HEIGHT),
                      info(*type == ImageType::image3d ? CL_IMAGE_DEPTH : CL_IMAGE_ARRAY_SIZE)};
  lengths.resize(traits_of(*type).limits.size());
  const Shape pixels(lengths);
  if (const std::size_t channels = info(CL_IMAGE_ELEMENT_SIZE) / size_of(dtype); channels > 1)
    lengths.insert(lengths.begin(), channels);
  return {{Shape(lengths), dtype},
          pixels,
          *type,
          format.image_channel_order == CL_R &&
              format.image_channel_data_type == channel_type_of(dtype)};
}

ImageLayout image_layout(const Runtime& runtime, const ArraySpec& spec, ImageType type) {
  const ImageTraits traits = traits_of(type);
  const Device& device = runtime.device;
  const auto message = [&](std::string_view cause) {
    return fmt::format("a {} array cannot be a {}: {}", to_string(spec), traits.name, cause);
  };
  if (spec.shape.count() == 0) throw UsageError(message("it is empty"));
  if (spec.shape.significant_rank() > traits.limits.size()) {
    throw UsageError(message("it has too many axes; take a frame or reshape it"));
  }
  cl_image_format format{is_complex(spec.dtype) ? cl_channel_order{CL_RG} : CL_R,
                         channel_type_of(spec.dtype)};
  if (format.image_channel_data_type == 0) {
    throw UsageError(message("images hold at most 32 bits a channel; cast it or use a buffer"));
  }

  if (!device.has_images) throw DeviceError(message(device.name + " has no images; use a buffer"));
  for (std::size_t axis = 0; axis < traits.limits.size(); ++axis) {
    const auto limit = query<std::size_t>(clGetDeviceInfo, device.handle(), traits.limits[axis]);
    if (spec.shape[axis] > limit) {
      throw DeviceError(message(fmt::format("{} allows a length of {} on axis {}; use a buffer",
                                            device.name, limit, axis)));
    }
  }
  if (is_complex(spec.dtype) && !supports(runtime, traits.object, format)) {
    format.image_channel_order = CL_RGBA;
  }
  if (!supports(runtime, traits.object, format)) {
    throw DeviceError(message(device.name + " lacks the image format; cast it or use a buffer"));
  }

  cl_image_desc description{};
  description.image_type = traits.object;
  description.image_width = spec.shape[0];
  if (traits.limits.size() > 1) description.image_height = spec.shape[1];
  if (type == ImageType::image3d) description.image_depth = spec.shape[2];
  if (type == ImageType::image2d_array) description.image_array_size = spec.shape[2];
  return {format, description};
}

}  // namespace ndcl::detail
