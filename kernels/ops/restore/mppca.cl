// Marchenko-Pastur PCA. A lane takes a voxel, whose patch is a matrix of frames and voxels. Its
// shorter side is the `order` of the eigenproblem, and its longer one the `terms` of each product.
// Macros: those of hermitian.cl; VALUE, the type of the elements; LANES;
// AT_ONCE, SHIFTS and COLUMNS, which are worked on together; DIVIDE; NOISE, the type of its level;
// and IS_RETRY, for the launch in double precision that takes only what single could not resolve.
#include <ndcl/core/prelude.cl>

#include <ndcl/ops/restore/patch.cl>
#include <ndcl/ops/restore/tridiagonal.cl>

// In place of a level of noise.
#define UNRESOLVED (-1)

// The rows beyond the order repeat the last.
OUTLINED void multiply_rows(const patch_t* patch, global number_t* matrix, int rows) {
  for (int first = 0; first < rows; first += 4) {
    for (int column = 0; column < first + 4; column += COLUMNS) {
      number_t sums[COLUMNS][4];
      UNROLL for (int n = 0; n < 4 * COLUMNS; ++n) sums[n / 4][n % 4] = NUMBER(0);
      SEVERAL_AT_ONCE for (int term = 0; term < patch->terms; ++term) {
        number_t own[4];
        UNROLL for (int i = 0; i < 4; ++i) own[i] =
            element_of(patch, min(first + i, patch->order - 1), term);
        UNROLL for (int j = 0; j < COLUMNS; ++j) {
          const number_t other = CONJ(element_of(patch, min(column + j, patch->order - 1), term));
          UNROLL for (int i = 0; i < 4; ++i) sums[j][i] = PLUS_PRODUCT(sums[j][i], own[i], other);
        }
      }
      UNROLL for (int n = 0; n < 4 * COLUMNS; ++n) ENTRY(matrix, first + n % 4, column + n / 4) =
          sums[n / 4][n % 4];
    }
  }
}

// The most of the small eigenvalues whose spread is no wider than noise of their mean would give.
typedef struct {
  PART variance, last, next;
} cutoff_t;

INLINE cutoff_t find_cutoff(global const PART* values, int order, int terms) {
  cutoff_t cutoff = {0, -1, AT(values, 0)};
  PART sum = 0;
  for (int count = 1; count <= order; ++count) {
    const PART own = AT(values, count - 1), mean = (sum += own) / count;
    const PART spread = (own - AT(values, 0)) / (4 * sqrt((REAL)count / (terms - order + count)));
    cutoff.variance = spread < mean ? mean / terms : cutoff.variance;
    cutoff.last = spread < mean ? own : cutoff.last;
    cutoff.next = spread < mean ? (count < order ? AT(values, count) : (PART)2) : cutoff.next;
  }
  return cutoff;
}

// Projects the vector in row `order` of the matrix onto the components of the signal, and gives the
// variance of the rest, and its share of the trace.
OUTLINED PART keep_signal(global number_t* matrix, global number_t* vector, global PART* parts,
                          const mppca_t* layout, PART* share) {
  const int n = layout->order, padded = layout->padded;
  global number_t* const links = &AT(vector, 4 * padded);
  global PART *const diagonal = parts, *const squares = &AT(parts, padded),
                     *const values = &AT(parts, 2 * padded);
  tridiagonalise(matrix, n, padded, diagonal, links, vector);
  PART trace = TINY;
  for (int k = 0; k < n; ++k) trace += AT(diagonal, k);
  // The greatest eigenvalue stays clear of 1.
  trace *= (REAL)1.01f;
  for (int k = 0; k < n; ++k) {
    AT(diagonal, k) /= trace;
    AT(squares, k) = k == 0 ? (PART)0 : SQUARE(SCALED(AT(links, k), 1 / trace)) + TINY;
  }
  find_eigenvalues(diagonal, squares, n, values);
  const cutoff_t cutoff = find_cutoff(values, n, layout->terms);
  project_above(diagonal, squares, n, cutoff.last, cutoff.next, &AT(parts, 3 * padded), values);
  number_t phase = AT(links, n);
  for (int k = n; k-- > 0;) {
    AT(vector, k) = SCALED(phase, AT(values, k));
    if (k > 0) phase = TIMES(phase, phase_of(AT(links, k)));
  }
  reflect_back(matrix, n, vector);
  *share = trace > 2 * TINY ? cutoff.variance * layout->terms : 1;
  return trace > 2 * TINY ? cutoff.variance * trace : 0;
}

OUTLINED void denoise(patch_t patch, global number_t* matrix, global PART* parts,
                      global VALUE* result, global NOISE* noise, global int* has_unresolved,
                      int lanes, const mppca_t* layout) {
  const int n = layout->order, rows = n / 4 * 4 + 4;
  const voxel_t* const voxels = patch.voxels;
  global number_t* const vector = &ENTRY(matrix, rows, 0);
  patch.left = &AT(vector, 5 * layout->padded);
  patch.right = &AT(patch.left, layout->padded);
  patch.copy = &AT(patch.right, layout->terms);
  bool is_wanted = false;
  UNROLL for (int lane = 0; lane < LANES; ++lane) is_wanted |= voxels[lane].is_wanted;
  if (IS_RETRY && !is_wanted) return;
  Lanes deviation = {0}, share = {1};
  // What was taken from the voxel is this times a vector along the frames.
  number_t taken = NUMBER(0);
  global const number_t* const along_frames = layout->rows_are_frames ? patch.left : patch.right;
  if (is_wanted) {
    patch.scale = scale_patch(&patch);
    lower_greatest(&patch);
    taken = at_centre(&patch, layout->rows_are_frames ? patch.right : patch.left);
    multiply_rows(&patch, matrix, rows);
    // The voxel's frames are projected, or else the unit vector that picks them.
    for (int j = 0; j < n; ++j) {
      numbers_t own = {NUMBER(0)};
      UNROLL_ON_GPU for (int lane = 0; lane < LANES; ++lane) {
        if (layout->rows_are_frames)
          PUT(own, lane, patch.values[voxels[lane].own + j * layout->frame_stride]);
        if (!layout->rows_are_frames) own.each[0][lane] = j == voxels[lane].centre;
      }
      if (layout->rows_are_frames)
        own.all = MINUS_PRODUCT(SCALED(own.all, patch.scale), taken, AT(along_frames, j));
      ENTRY(matrix, n, j) = CONJ(own.all);
    }
    deviation.all = sqrt(keep_signal(matrix, vector, parts, layout, &share.all)) / patch.scale;
    share.all += patch.is_plain;
  }
  for (int frame = 0; frame < layout->frames; ++frame) {
    numbers_t own = {is_wanted && layout->rows_are_frames ? AT(vector, frame) : NUMBER(0)};
    for (int row = 0; is_wanted && !layout->rows_are_frames && row < n; ++row)
      own.all = PLUS_PRODUCT(own.all, CONJ(AT(vector, row)), element_of(&patch, row, frame));
    if (is_wanted) own.all = PLUS_PRODUCT(own.all, taken, AT(along_frames, frame));
    own.all = SCALED(own.all, 1 / patch.scale);
    UNROLL_ON_GPU for (int lane = 0; lane < LANES; ++lane) {
      if (lane < lanes && (!IS_RETRY || voxels[lane].is_wanted))
        result[voxels[lane].own + frame * layout->frame_stride] =
            voxels[lane].is_wanted ? TAKE(own, lane) : 0;
    }
  }
  UNROLL_ON_GPU for (int lane = 0; lane < LANES; ++lane) {
    if (lane >= lanes || (IS_RETRY && !voxels[lane].is_wanted)) continue;
    // Rounding moves each eigenvalue by some 1e-7 of the trace. Blank voxels make true zeros.
    const bool is_unresolved = IS_SINGLE && voxels[lane].is_wanted && share.each[lane] < 2e-6f &&
                               !has_blank_voxel(&patch, lane, layout);
    noise[lane] = is_unresolved ? UNRESOLVED : voxels[lane].is_wanted ? deviation.each[lane] : 0;
    if (is_unresolved) atomic_or(has_unresolved, 1);
  }
}

// A CPU's items take the voxels from `first` up to `end` in turns, and a GPU has an item for each.
// An item has its own numbers and parts.
kernel void mppca(global const VALUE* values, global const uchar* mask, global VALUE* result,
                  global NOISE* noise, global int* has_unresolved, global REAL* numbers,
                  global REAL* parts, mppca_t layout, global const patch_axis_t* axes,
                  global const index_t* offsets, long first, long end) {
  const long item = get_global_id(0), team = item / STRIDE * STRIDE;
  const long step = IS_CPU ? get_global_size(0) * LANES : end - first;
  for (long number = first + item * LANES; number < end; number += step) {
    const int lanes = min(end - number, (long)LANES);
    voxel_t voxels[LANES];
    UNROLL_ON_GPU for (int lane = 0; lane < LANES; ++lane) {
      const long own = number + min(lane, lanes - 1);
      voxels[lane] = voxel_at(own, &layout, axes, mask);
      if (IS_RETRY) voxels[lane].is_wanted = noise[own] == UNRESOLVED;
    }
    denoise((patch_t){values, offsets, 0, voxels, layout.order, layout.terms, 1, 0, 0, 0},
            (global number_t*)numbers + team * layout.numbers + item % STRIDE,
            (global PART*)parts + team * layout.parts + item % STRIDE, result, noise + number,
            has_unresolved, lanes, &layout);
    // Without the loop AMD's code has far fewer registers, but NVIDIA's is slower.
    if (!IS_CPU && !HAS_SPARE_REGISTERS) break;
  }
}
