// ESPIRiT's maps for one plane. At each pixel the calibration gives a Hermitian matrix, as a short
// Fourier series, and its leading eigenvectors are the maps. The matrices are in `coils` principal
// coils. Macros: those of complex.cl, LANES, MOST_COILS, MOST_SETS, and IS_GENERAL, without which a
// launch has just those numbers.
#include <ndcl/core/complex.cl>

#define COILS (IS_GENERAL ? coils : MOST_COILS)
#define SETS (IS_GENERAL ? sets : MOST_SETS)
// The lower triangle, row by row.
#define ENTRIES (COILS * (COILS + 1) / 2)
#define ITERATIONS 30

// Unrolling a loop of unknown length only takes time to compile.
#if IS_GENERAL
#define OVER_COILS ROLLED
#else
#define OVER_COILS
#endif

#define pair_product JOIN_EXPANDED(multiply_, REAL)

// Sums the series along y and z. `waves` has for each axis, place and term a root of unity.
kernel void fold_rows(global const Pair* series, global const Pair* waves_y,
                      global const Pair* waves_z, int4 terms, int coils, int z, global Pair* rows) {
  const int own = get_global_id(0), y = get_global_id(1);
  const int count = terms.x * ENTRIES;
  if (own >= count) return;
  Pair sum = 0;
  for (int k = 0; k < terms.z; ++k) {
    for (int j = 0; j < terms.y; ++j) {
      const Pair wave = pair_product(waves_y[y * terms.y + j], waves_z[z * terms.z + k]);
      sum += pair_product(wave, series[(k * terms.y + j) * count + own]);
    }
  }
  rows[(long)y * count + own] = sum;
}

OUTLINED void evaluate(Complex* matrix, global const Pair* row, global const Pair* waves, int terms,
                       int x, int width, int coils) {
  OVER_COILS for (int i = 0; i < ENTRIES; ++i) matrix[i] = (Complex){0, 0};
  for (int term = 0; term < terms; ++term) {
    Lanes re, im;
    for (int lane = 0; lane < LANES; ++lane) {
      const Pair wave = waves[min(x + lane, width - 1) * terms + term];
      re.each[lane] = wave.x;
      im.each[lane] = wave.y;
    }
    OVER_COILS for (int i = 0; i < ENTRIES; ++i) {
      const Pair factor = row[term * ENTRIES + i];
      matrix[i] = add_product(matrix[i], (Complex){re.all, im.all}, (Complex){factor.x, factor.y});
    }
  }
}

// One step of orthogonal iteration for a set. Returns its eigenvalue so far.
OUTLINED PART iterate(const Complex* restrict matrix, Complex* restrict vectors, int set,
                      int coils) {
  Complex* const own = vectors + set * COILS;
  Complex next[MOST_COILS];
  OVER_COILS for (int row = 0, i = 0; row < COILS; ++row, ++i) {
    Complex sum = {0, 0};
    OVER_COILS for (int column = 0; column < row; ++column, ++i) {
      sum = add_product(sum, matrix[i], own[column]);
      next[column] = add_product(next[column], conjugate(matrix[i]), own[row]);
    }
    next[row] = sum_of(sum, scaled(own[row], matrix[i].re));
  }
  for (const Complex* earlier = vectors; earlier != own; earlier += COILS) {
    Complex shared = {0, 0};
    OVER_COILS for (int c = 0; c < COILS; ++c) shared =
        add_product(shared, next[c], conjugate(earlier[c]));
    OVER_COILS for (int c = 0; c < COILS; ++c) next[c] =
        difference(next[c], product(shared, earlier[c]));
  }
  PART square = 0;
  OVER_COILS for (int c = 0; c < COILS; ++c) square +=
      next[c].re * next[c].re + next[c].im * next[c].im;
  const PART length = sqrt(square);
  const PART inverse = length > 0 ? 1 / length : 0;
  OVER_COILS for (int c = 0; c < COILS; ++c) own[c] = scaled(next[c], inverse);
  return length;
}

// Starting from a principal coil also makes that coil's phase the maps' reference.
// `basis` has the true coils' share in each principal one.
kernel void eigenmaps(global const Pair* rows, global const Pair* waves_x, int terms, int width,
                      global const Pair* basis, int coils, int true_coils, int sets, REAL crop,
                      global Pair* maps, long plane, long volume) {
  const int x = get_global_id(0) * LANES, y = get_global_id(1);
  if (x >= width) return;
  Complex matrix[MOST_COILS * (MOST_COILS + 1) / 2];
  evaluate(matrix, rows + (long)y * terms * ENTRIES, waves_x, terms, x, width, coils);

  Complex vectors[MOST_SETS * MOST_COILS];
  OVER_COILS for (int i = 0; i < SETS * COILS; ++i) vectors[i] =
      (Complex){(REAL)(i % COILS == i / COILS), 0};
  for (int set = 0; set < SETS; ++set) {
    PART value = 0;
    for (int i = 0; i < ITERATIONS; ++i) value = iterate(matrix, vectors, set, coils);
    const PART kept = value >= crop ? (PART)1 : (PART)0;
    for (int coil = 0; coil < true_coils; ++coil) {
      Complex map = {0, 0};
      OVER_COILS for (int c = 0; c < COILS; ++c) {
        const Pair share = basis[c * true_coils + coil];
        map = add_product(map, vectors[set * COILS + c], (Complex){share.x, share.y});
      }
      const Lanes re = {kept * map.re}, im = {kept * map.im};
      global Pair* const row = maps + plane + (set * true_coils + coil) * volume + (long)y * width;
      for (int lane = 0; lane < LANES && x + lane < width; ++lane)
        row[x + lane] = (Pair)(re.each[lane], im.each[lane]);
    }
  }
}
