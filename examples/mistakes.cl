// Five classic mistakes, each beside its mended twin, for `ndcl kernel --profile` to name. All take
// a square array whose side is a power of two from 32 on, and each twin gives the same result.

#define SIDE get_global_size(0)
#define X get_global_id(0)
#define Y get_global_id(1)

// Neighbouring work items are a row apart.
kernel void strided(global const float* src, global float* dst) {
  dst[X * SIDE + Y] = 2 * src[X * SIDE + Y];
}

kernel void strided_mended(global const float* src, global float* dst) {
  dst[Y * SIDE + X] = 2 * src[Y * SIDE + X];
}

// A transposition in groups of 32x8. With rows of 32, each of the tile's columns lies in one bank.
void transpose(global const float* src, global float* dst, local float* tile, int row) {
  const int x = get_local_id(0), across = 32 * get_group_id(0), down = 32 * get_group_id(1);
  for (int y = get_local_id(1); y < 32; y += 8)
    tile[y * row + x] = src[(down + y) * SIDE + across + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = get_local_id(1); y < 32; y += 8)
    dst[(across + y) * SIDE + down + x] = tile[x * row + y];
}

kernel void conflicting(global const float* src, global float* dst) {
  local float tile[32 * 32];
  transpose(src, dst, tile, 32);
}

kernel void conflicting_mended(global const float* src, global float* dst) {
  local float tile[32 * 33];
  transpose(src, dst, tile, 33);
}

// One of a value's first 48 powers. An array that the data indexes cannot stay in registers.
kernel void spilling(global const float* src, global float* dst) {
  const float value = src[Y * SIDE + X];
  float powers[48] = {1};
  for (int k = 1; k < 48; ++k) powers[k] = powers[k - 1] * value;
  dst[Y * SIDE + X] = powers[clamp((int)(48 * value), 0, 47)];
}

kernel void spilling_mended(global const float* src, global float* dst) {
  const float value = src[Y * SIDE + X];
  const int chosen = clamp((int)(48 * value), 0, 47);
  float power = 1;
  for (int k = 1; k < 48; ++k) power *= k <= chosen ? value : 1;
  dst[Y * SIDE + X] = power;
}

// A work item for each column. Its twin is strided_mended.
kernel void scarce(global const float* src, global float* dst) {
  for (size_t y = 0; y < SIDE; ++y) dst[y * SIDE + X] = 2 * src[y * SIDE + X];
}

// The sum of 32 values down a column, which wraps round. The twin has a work item for 32 sums, and
// moves the window on.
#define AT(y) src[((y) & (SIDE - 1)) * SIDE + X]

kernel void repeating(global const int* src, global int* dst) {
  int sum = 0;
  for (int k = 0; k < 32; ++k) sum += AT(Y + k);
  dst[Y * SIDE + X] = sum;
}

kernel void repeating_mended(global const int* src, global int* dst) {
  int sum = 0;
  for (int k = 0; k < 31; ++k) sum += AT(32 * Y + k);
  for (size_t y = 32 * Y; y < 32 * Y + 32; ++y) {
    dst[y * SIDE + X] = sum += AT(y + 31);
    sum -= AT(y);
  }
}
