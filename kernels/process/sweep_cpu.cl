// Each work item is a core with `bytes` of the scratch, and sweeps tiles in turn. See sweep.cl.

// Before the rings and after them, for each position of a row: a tap may lie a few rows outside.
#define MARGIN 192

OUTLINED void sweep_tile(uint number, global uchar* unused, global output_t* dst,
                         const tiling_t* tiling HOOK_PARAMETERS) {
  // The odd vector spreads the planes over the cache's sets.
  const long plane = (long)tiling->width * tiling->height + ELEMENTS;
  RINGS
  const tile_t tile = tile_at(number, tiling);
  uint turn = 0;
  ROLLED for (int step = tile.from[Z] - WARM_UP; step < tile.to[Z]; ++step, ++turn) {
    STEP
  }
}

kernel void sweep_cpu(global output_t* restrict dst, tiling_t tiling, global uchar* scratch,
                      long bytes HOOK_PARAMETERS) {
  scratch += get_global_id(0) * bytes;
  // What is computed and never used must not be slowed down by subnormal numbers.
  for (long i = 0; i < bytes / 64; ++i) ((global int16*)scratch)[i] = 0;
  const uint tiles = tiling.tiles[X] * tiling.tiles[Y] * tiling.tiles[Z] * tiling.stack;
  for (uint number = get_global_id(0); number < tiles; number += get_global_size(0))
    sweep_tile(number, scratch + MARGIN * tiling.width, dst, &tiling HOOK_ARGUMENTS);
}
