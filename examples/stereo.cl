// Block matching on census signatures, which a difference in exposure does not disturb.

constant sampler_t clamped =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// One bit for each pixel of the 5x5 around: whether it is darker than the centre.
kernel void census(read_only image2d_t image, global uint* signatures) {
  const int2 centre = (int2)(get_global_id(0), get_global_id(1));
  const float brightness = read_imagef(image, clamped, centre).x;
  uint bits = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      bits = bits << 1 | (read_imagef(image, clamped, centre + (int2)(dx, dy)).x < brightness);
    }
  }
  signatures[centre.y * get_global_size(0) + centre.x] = bits;
}

// The shift d at which the block around left(x, y) is most like the one around right(x - d, y).
kernel void match(global const uint* left, global const uint* right, global float* disparity,
                  int max_disparity, int radius) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const int width = get_global_size(0);
  const int height = get_global_size(1);
  uint least = UINT_MAX;
  for (int d = 0; d <= min(max_disparity, x); ++d) {
    uint cost = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      const int row = clamp(y + dy, 0, height - 1) * width;
      for (int dx = -radius; dx <= radius; ++dx) {
        const int at = row + clamp(x + dx, d, width - 1);
        cost += popcount(left[at] ^ right[at - d]);
      }
    }
    if (cost < least) disparity[y * width + x] = d;
    least = min(least, cost);
  }
}
