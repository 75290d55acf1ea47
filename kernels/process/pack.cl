// Moves ELEMENTS consecutive elements at a time, in vectors of INPUT_CHUNK and OUTPUT_CHUNK.
// ALIGNED promises that every pack starts at a multiple of its size.
#pragma once

#define INPUT_CHUNKS (ELEMENTS * sizeof(input_t) / sizeof(INPUT_CHUNK))
#define OUTPUT_CHUNKS (ELEMENTS * sizeof(output_t) / sizeof(OUTPUT_CHUNK))

typedef union {
  input_t element[ELEMENTS];
  INPUT_CHUNK chunk[INPUT_CHUNKS];
} input_pack;

typedef union {
  output_t element[ELEMENTS];
  OUTPUT_CHUNK chunk[OUTPUT_CHUNKS];
} output_pack;

#if ALIGNED
#define PLACED
#else
#define PLACED __attribute__((packed))
#endif

typedef struct PLACED {
  INPUT_CHUNK chunk;
} input_place;

typedef struct PLACED {
  OUTPUT_CHUNK chunk;
} output_place;

INLINE void read_pack(input_pack* pack, global const input_t* from) {
  UNROLL for (int i = 0; i < INPUT_CHUNKS; ++i) {
    pack->chunk[i] = ((global const input_place*)from)[i].chunk;
  }
}

INLINE bool can_stream(global const output_t* to) {
  return (size_t)to % sizeof(OUTPUT_CHUNK) == 0;
}

// `streams` needs `can_stream(to)`.
INLINE void write_pack(const output_pack* pack, global output_t* to, bool streams) {
  UNROLL for (int i = 0; i < OUTPUT_CHUNKS; ++i) {
    if (streams) {
      STREAM_STORE(pack->chunk[i], (global OUTPUT_CHUNK*)to + i);
    } else {
      ((global output_place*)to)[i].chunk = pack->chunk[i];
    }
  }
}
