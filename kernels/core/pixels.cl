// Between an array's channels and an image's pixels. Macro: BITS, an integer as wide as a channel.

// `start` and the strides count the array's values. `one` is the alpha that it lacks.
typedef struct {
  ulong start, count, pixel_stride, channel_stride, channels, image_channels, one;
} packing_t;

kernel void pack_pixels(global const BITS* array, global BITS* pixels, packing_t packing) {
  const size_t pixel = get_global_id(0);
  if (pixel >= packing.count) return;
  array += packing.start + pixel * packing.pixel_stride;
  for (uint c = 0; c < packing.image_channels; ++c) {
    const BITS missing = c == 3 ? packing.one : 0;
    pixels[pixel * packing.image_channels + c] =
        c < packing.channels ? array[c * packing.channel_stride] : missing;
  }
}

kernel void unpack_pixels(global BITS* array, global const BITS* pixels, packing_t packing) {
  const size_t pixel = get_global_id(0);
  if (pixel >= packing.count) return;
  array += packing.start + pixel * packing.pixel_stride;
  for (uint c = 0; c < packing.channels; ++c)
    array[c * packing.channel_stride] = pixels[pixel * packing.image_channels + c];
}
