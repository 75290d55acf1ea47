// Counts the values from 1 to `bins` in each part of each row, into outer x bins x parts. A work
// item takes a part. Macros: LOCAL_BINS, or 0 if it is to count in the output.
#include <ndcl/engines/rows.cl>

typedef struct {
  long length, outer, parts, bins;
} counting_t;

// Neighbours often share a bin, and would wait for each other in a single copy of it.
#define COPIES (LOCAL_BINS > 1024 ? 2 : 4)
#define BLOCK 256

OUTLINED void count_part(long first, long end, const counting_t* layout,
                         global const input_t* restrict src,
                         global uint* restrict dst HOOK_PARAMETERS) {
  const long outer = layout->outer, bins = layout->bins;
#if LOCAL_BINS > 0
  // The first is for what has no bin.
  uint counts[LOCAL_BINS + 1][COPIES];
  ROLLED for (int i = 0; i <= bins; ++i) {
    UNROLL for (int copy = 0; copy < COPIES; ++copy) counts[i][copy] = 0;
  }
#define COUNT(value, lane) ++counts[(uint)(value)][(lane) % COPIES]
#else
  ROLLED for (int i = 0; i < bins; ++i) dst[i * outer] = 0;
#define COUNT(value, lane) \
  if ((value) > 0) ++dst[((value)-1L) * outer]
#endif

  ROLLED while (first + ELEMENTS <= end) {
    // Lanes are read back from memory more quickly than they are taken out of a register.
    lanes_t block[BLOCK / ELEMENTS];
    const long vectors = min((end - first) / ELEMENTS, (long)BLOCK / ELEMENTS);
    long kept = 0;
    ROLLED for (long i = 0; i < vectors; ++i, first += ELEMENTS) {
      const vector_t values = max(load_vector(src, first HOOK_ARGUMENTS), 0);
      block[kept].vector = values;
      kept += any_bit(values);
    }
    ROLLED for (long i = 0; i < kept; ++i) {
      UNROLL for (int lane = 0; lane < ELEMENTS; ++lane) {
        const int value = block[i].lane[lane];
        COUNT(value, lane);
      }
    }
  }
  ROLLED for (; first < end; ++first) {
    const int value = max(load_value(src, first HOOK_ARGUMENTS), 0);
    COUNT(value, 0);
  }
#if LOCAL_BINS > 0
  ROLLED for (int i = 0; i < bins; ++i) {
    uint total = 0;
    UNROLL for (int copy = 0; copy < COPIES; ++copy) total += counts[i + 1][copy];
    dst[i * outer] = total;
  }
#endif
}

kernel void count_cpu(global const input_t* restrict src, global uint* restrict dst,
                      counting_t layout HOOK_PARAMETERS) {
  const long row = get_global_id(0) % layout.outer, part = get_global_id(0) / layout.outer;
  const long share = (layout.length + layout.parts - 1) / layout.parts, first = row * layout.length;
  count_part(first + part * share, first + min((part + 1) * share, layout.length), &layout, src,
             dst + row + part * layout.bins * layout.outer HOOK_ARGUMENTS);
}
