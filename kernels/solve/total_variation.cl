// The proximal step of total variation, by projected gradients on its dual: a vector of at most
// length 1 for each element. The dual is 0 at an axis's end, so that its divergence needs no
// borders. Macros: AXES, and those of rows.cl.
#include <ndcl/solve/rows.cl>

typedef union {
  long4 all;
  long each[4];
} PerAxis;

// Bit k says that a number is at the end of the kth axis. `ends` has a vector to spare.
kernel void mark_ends(long count, global uchar* ends, long4 strides, long4 lengths) {
  const PerAxis stride = {strides}, length = {lengths};
  FOR_EACH_VECTOR(count) {
    uchar bits[LANES] = {0};
    for (int k = 0; k < AXES; ++k) {
      const long period = stride.each[k] * length.each[k];
      long place = at % period;
      for (int lane = 0; lane < LANES; ++lane) {
        bits[lane] |= (place >= period - stride.each[k]) << k;
        if (++place == period) place = 0;
      }
    }
    for (int lane = 0; lane < LANES; ++lane) ends[at + lane] = bits[lane];
  }
}

kernel void primal(long count, global REAL* smooth, global const REAL* x, global const REAL* duals,
                   long4 strides, REAL weight) {
  const PerAxis stride = {strides};
  FOR_EACH_VECTOR(count) {
    vector_t divergence = 0;
    UNROLL for (int k = 0; k < AXES; ++k) {
      global const REAL* dual = duals + k * count;
      divergence += load(dual, at, count) - load(dual, at - stride.each[k], count);
    }
    store(load(x, at, end) + weight * divergence, smooth, at, end);
  }
}

kernel void dual(long count, global REAL* duals, global const REAL* smooth,
                 global const uchar* ends, long4 strides, REAL weight) {
  const PerAxis stride = {strides};
  const REAL rate = 1 / (4 * AXES * weight);
  FOR_EACH_VECTOR(count) {
    const vector_t here = load(smooth, at, count);
    const VECTOR_OF(uchar, LANES) bits = VLOAD(uchar, LANES, ends + at);
    vector_t next[AXES], is_inside[AXES];
    vector_t squares = 0;
    UNROLL for (int k = 0; k < AXES; ++k) {
      is_inside[k] = CONVERT(REAL, ~bits >> (uchar)k & (uchar)1);
      const vector_t slope = load(smooth, at + stride.each[k], count) - here;
      // A product with 0 would bring a NaN from the start of the next row.
      next[k] = is_inside[k] != 0 ? load(duals + k * count, at, end) + rate * slope : (vector_t)0;
      squares += next[k] * next[k];
    }
    squares = over_channels(squares);
    const vector_t shortening = 1 / sqrt(squares > 1 ? squares : 1);
    UNROLL for (int k = 0; k < AXES; ++k)
        store(is_inside[k] != 0 ? shortening * next[k] : (vector_t)0, duals + k * count, at, end);
  }
}
