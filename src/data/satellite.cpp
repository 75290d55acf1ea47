#include "data/satellite.hpp"

#include "core/arithmetic.hpp"
#include "data/image_format.hpp"
#include "runtime/source.hpp"

namespace ndcl::detail {
namespace {

constexpr std::array<std::size_t, 3> origin{};

/// The host's side of `packing_t` in kernels/core/pixels.cl.
struct Packing {
  cl_ulong start, count, pixel_stride, channel_stride, channels, image_channels, one;
};

cl::Buffer make_buffer(Runtime& runtime, std::size_t bytes) {
  runtime.recorder.count_allocation();
  return cl::Buffer(create("allocating device memory", clCreateBuffer, runtime.context(),
                           CL_MEM_READ_WRITE, bytes, nullptr));
}

void copy_rectangle(Runtime& runtime, const Queue& queue, cl_mem gapped,
                    const Satellite::Rectangle& rectangle, cl_mem dense, bool closes_gaps) {
  struct Side {
    cl_mem buffer;
    std::array<std::size_t, 3> origin;
    std::size_t row_pitch;
    std::size_t slice_pitch;
  };
  const auto& [offset, region, row_pitch, slice_pitch] = rectangle;
  Side from{gapped, {offset % row_pitch, offset / row_pitch, 0}, row_pitch, slice_pitch};
  Side to{dense, origin, region[0], region[0] * region[1]};
  if (!closes_gaps) std::swap(from, to);
  runtime.recorder.issue({Activity::copy, "repack rows", region[0] * region[1] * region[2]}, queue,
                         nullptr, clEnqueueCopyBufferRect, from.buffer, to.buffer,
                         from.origin.data(), to.origin.data(), region.data(), from.row_pitch,
                         from.slice_pitch, to.row_pitch, to.slice_pitch);
}

}  // namespace

Satellite Satellite::lent(const cl::Buffer& buffer, const Rectangle& rectangle) {
  const auto& [row, rows, slices] = rectangle.region;
  Satellite made({0, row * rows * slices}, buffer);
  made.rectangle_ = rectangle;
  return made;
}

Satellite Satellite::lent(const cl::Image& image, const ImageContents& contents) {
  Satellite made({0, contents.spec.bytes()}, image);
  made.image_type_ = contents.type;
  made.image_spec_ = contents.spec;
  made.pixels_ = contents.pixels;
  made.serves_kernels_ = contents.has_own_format;
  return made;
}

Satellite Satellite::image(Runtime& runtime, ByteRange range, const ArraySpec& spec,
                           Placement placement) {
  const ImageLayout layout =
      image_layout(runtime, spec, placement.image_type, placement.image_values);
  Satellite made(range,
                 cl::Memory(create("creating an image", clCreateImage, runtime.context(),
                                   CL_MEM_READ_WRITE, &layout.format, &layout.description, nullptr),
                            false));
  runtime.recorder.count_allocation();
  made.image_type_ = placement.image_type;
  made.image_spec_ = spec;
  made.image_values_ = placement.image_values;
  made.pixels_ = layout.pixels.shape;
  if (layout.pixels.is_planar || layout.channels != layout.pixels.channels) {
    made.repacked_ = layout;
    made.staging_ = make_buffer(runtime, range.size() / layout.pixels.channels * layout.channels);
  }
  return made;
}

Satellite Satellite::sub_buffer(const cl::Buffer& parent, ByteRange range) {
  const cl_buffer_region region{range.begin, range.size()};
  Satellite made(range, cl::Memory(create("creating a sub-buffer", clCreateSubBuffer, parent(), 0,
                                          CL_BUFFER_CREATE_TYPE_REGION, &region),
                                   false));
  made.is_sub_buffer_ = true;
  return made;
}

Satellite Satellite::separate_buffer(Runtime& runtime, ByteRange range) {
  return {range, make_buffer(runtime, range.size())};
}

std::array<std::size_t, 3> Satellite::region() const {
  return {pixels_[0], pixels_[1], pixels_[2]};
}

void Satellite::repack(Runtime& runtime, const Queue& queue, const cl::Buffer& parent,
                       const char* kernel) const {
  const ImageLayout& layout = repacked_.value();
  const std::size_t bytes = size_of(real_of(image_spec_.dtype));
  const std::string source =
      expand_source("#include <ndcl/core/pixels.cl>", {{"BITS", bytes == 1   ? "uchar"
                                                                : bytes == 2 ? "ushort"
                                                                             : "uint"}});
  const cl::Kernel handle(
      create("creating a kernel", clCreateKernel, runtime.programs.get(source)->handle(), kernel));
  const std::size_t count = pixels_.count();
  const auto& [shape, channels, is_planar] = layout.pixels;
  const Packing packing{
      range_.begin / bytes, count,     is_planar ? 1 : channels, is_planar ? count : 1, channels,
      layout.channels,      layout.one};
  check(clSetKernelArg(handle(), 0, sizeof(cl_mem), &parent()), kernel);
  check(clSetKernelArg(handle(), 1, sizeof(cl_mem), &staging_()), kernel);
  check(clSetKernelArg(handle(), 2, sizeof(packing), &packing), kernel);
  const std::size_t items = round_up(count, 64);
  runtime.recorder.issue({Activity::copy, kernel, range_.size()}, queue, nullptr,
                         clEnqueueNDRangeKernel, handle(), 1, nullptr, &items, nullptr);
}

void Satellite::copy_from(Runtime& runtime, const Queue& queue, const cl::Buffer& parent) const {
  if (rectangle_) return copy_rectangle(runtime, queue, memory_(), *rectangle_, parent(), false);
  if (!image_type_) {
    runtime.recorder.issue({Activity::copy, "realign", range_.size()}, queue, nullptr,
                           clEnqueueCopyBuffer, parent(), memory_(), range_.begin, 0,
                           range_.size());
    return;
  }
  if (repacked_) repack(runtime, queue, parent, "pack_pixels");
  runtime.recorder.issue({Activity::copy, "buffer to image", range_.size()}, queue, nullptr,
                         clEnqueueCopyBufferToImage, repacked_ ? staging_() : parent(), memory_(),
                         repacked_ ? 0 : range_.begin, origin.data(), region().data());
}

void Satellite::copy_to(Runtime& runtime, const Queue& queue, const cl::Buffer& parent) {
  if (rectangle_) return copy_rectangle(runtime, queue, memory_(), *rectangle_, parent(), true);
  const auto realign = [&](cl_mem from) {
    runtime.recorder.issue({Activity::copy, "realign", range_.size()}, queue, nullptr,
                           clEnqueueCopyBuffer, from, parent(), 0, range_.begin, range_.size());
  };
  if (!image_type_) return realign(memory_());

  // An image goes only to a buffer's start, since Mesa 25.0 takes an offset there for pixels.
  if (range_.begin != 0 && staging_() == nullptr) staging_ = make_buffer(runtime, range_.size());
  const bool is_staged = staging_() != nullptr;
  runtime.recorder.issue({Activity::copy, "image to buffer", range_.size()}, queue, nullptr,
                         clEnqueueCopyImageToBuffer, memory_(), is_staged ? staging_() : parent(),
                         origin.data(), region().data(), 0);
  if (repacked_) {
    repack(runtime, queue, parent, "unpack_pixels");
  } else if (is_staged) {
    realign(staging_());
  }
}

}  // namespace ndcl::detail
