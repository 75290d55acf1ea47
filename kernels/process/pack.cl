// Moves ELEMENTS consecutive elements at a time, in vectors of INPUT_LANES and OUTPUT_LANES
// components. Unless the kernel is shaped for a CPU, every pack starts at a multiple of its size.
#pragma once

typedef VECTOR_OF(INPUT_COMPONENT, INPUT_LANES) input_chunk;
typedef VECTOR_OF(OUTPUT_COMPONENT, OUTPUT_LANES) output_chunk;

#define INPUT_CHUNKS (ELEMENTS * sizeof(input_t) / sizeof(input_chunk))
#define OUTPUT_CHUNKS (ELEMENTS * sizeof(output_t) / sizeof(output_chunk))

typedef union {
  input_t element[ELEMENTS];
  input_chunk chunk[INPUT_CHUNKS];
} input_pack;

typedef union {
  output_t element[ELEMENTS];
  output_chunk chunk[OUTPUT_CHUNKS];
} output_pack;

INLINE void read_pack(input_pack* pack, global const input_t* from) {
  UNROLL for (int i = 0; i < INPUT_CHUNKS; ++i) {
    global const INPUT_COMPONENT* const first =
        (global const INPUT_COMPONENT*)from + i * INPUT_LANES;
    pack->chunk[i] =
        IS_CPU ? VLOAD(INPUT_COMPONENT, INPUT_LANES, first) : *(global const input_chunk*)first;
  }
}

INLINE bool can_stream(global const output_t* to) {
  return (size_t)to % sizeof(output_chunk) == 0;
}

// `streams` needs `can_stream(to)`.
INLINE void write_pack(const output_pack* pack, global output_t* to, bool streams) {
  UNROLL for (int i = 0; i < OUTPUT_CHUNKS; ++i) {
    if (streams) {
      STREAM_STORE(pack->chunk[i], (global output_chunk*)to + i);
    } else if (!IS_CPU) {
      ((global output_chunk*)to)[i] = pack->chunk[i];
    } else {
      VSTORE(OUTPUT_COMPONENT, OUTPUT_LANES, pack->chunk[i],
             (global OUTPUT_COMPONENT*)to + i * OUTPUT_LANES);
    }
  }
}
