// A work group sweeps a tile. See sweep.cl.

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sweep_gpu(
    global output_t* restrict dst, tiling_t given HOOK_PARAMETERS) {
  const tiling_t* const tiling = &given;
  RINGS
  const tile_t tile = tile_at(get_group_id(0), tiling);
  const int item = get_local_id(0);
  const int x = tile.from[X] - X_HALO + item % tiling->width * ELEMENTS;
  const int y = tile.from[Y] - Y_HALO + item / tiling->width * ROWS;
  LOOP_HINT(unroll UNROLLED)
  for (int step = tile.from[Z] - WARM_UP; step < tile.to[Z]; ++step) {
    bool is_sure;
    STEP
  }
}
