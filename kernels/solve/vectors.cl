// The solvers' work between applications of an operator. A sum is left as one part for each work
// group, and the kernel that needs it adds them up. Products are taken in a `unit` near the values'
// size, so that they neither overflow nor vanish. Macros: those of rows.cl, and one that names a
// family of kernels, since a driver compiles all of a program.
#include <ndcl/solve/rows.cl>

#define PARTS_OF_ROW(parts) (parts + get_group_id(1) * get_num_groups(0))

#define PLUS(a, b) ((a) + (b))
GROUP_REDUCTION(group_sum, REAL, PLUS)

INLINE void store_part(vector_t sums, global REAL* parts, local REAL* shared) {
  const lanes_t apart = {sums};
  REAL sum = 0;
  for (int lane = 0; lane < LANES; ++lane) sum += apart.lane[lane];
  sum = group_sum(sum, shared);
  if (get_local_id(0) == 0) PARTS_OF_ROW(parts)[get_group_id(0)] = sum;
}

INLINE REAL total(global const REAL* parts, local REAL* shared) {
  REAL sum = 0;
  for (int i = get_local_id(0); i < get_num_groups(0); i += ITEMS) sum += PARTS_OF_ROW(parts)[i];
  return group_sum(sum, shared);
}

#ifdef ARITHMETIC

kernel void scale(long count, global REAL* x, REAL factor) {
  FOR_EACH_VECTOR(count) store(factor * load(x, at, end), x, at, end);
}

kernel void weighted_sum(long count, global REAL* sum, REAL a, global const REAL* x, REAL b,
                         global const REAL* y) {
  FOR_EACH_VECTOR(count) store(a * load(x, at, end) + b * load(y, at, end), sum, at, end);
}

#elif defined(SUMS)

kernel void mean_magnitude(long count, global const REAL* x, global REAL* parts) {
  local REAL shared[GROUP];
  const REAL weight = 1 / (REAL)count;
  vector_t sums = 0;
  FOR_EACH_VECTOR(count) sums += weight * fabs(load(x, at, end));
  store_part(sums, parts, shared);
}

// <x, y + shift * x>
kernel void shifted_dot(long count, REAL unit, global const REAL* x, global const REAL* y,
                        REAL shift, global REAL* parts) {
  local REAL shared[GROUP];
  vector_t sums = 0;
  FOR_EACH_VECTOR(count) {
    const vector_t own = unit * load(x, at, end);
    sums += own * (unit * load(y, at, end) + shift * own);
  }
  store_part(sums, parts, shared);
}

#elif defined(CG)

// Below this share of its first size, a remainder is only rounding, and following it does harm.
#define CONVERGED (sizeof(REAL) == 4 ? 1e-13f : 1e-30f)

kernel void cg_descend(long count, REAL unit, global REAL* x, global REAL* remainder,
                       global const REAL* direction, global const REAL* mapped, REAL shift,
                       global const REAL* first_squares, global const REAL* squares,
                       global const REAL* curvatures, global REAL* next_squares) {
  local REAL shared[GROUP];
  const REAL first = total(first_squares, shared);
  const REAL square = total(squares, shared);
  const REAL curvature = total(curvatures, shared);
  const REAL length = square <= CONVERGED * first ? 0 : square / curvature;
  vector_t sums = 0;
  FOR_EACH_VECTOR(count) {
    const vector_t move = length * load(direction, at, end);
    const vector_t rest = load(remainder, at, end) - length * load(mapped, at, end) - shift * move;
    store(load(x, at, end) + move, x, at, end);
    store(rest, remainder, at, end);
    sums += (unit * rest) * (unit * rest);
  }
  store_part(sums, next_squares, shared);
}

kernel void cg_turn(long count, global REAL* direction, global const REAL* remainder,
                    global const REAL* squares, global const REAL* next_squares) {
  local REAL shared[GROUP];
  const REAL square = total(squares, shared);
  const REAL next = total(next_squares, shared);
  const REAL kept = square > 0 ? next / square : 0;
  FOR_EACH_VECTOR(count) {
    store(load(remainder, at, end) + kept * load(direction, at, end), direction, at, end);
  }
}

#elif defined(FISTA)

// Turns the normal of `point` into the end of a gradient step from there.
kernel void fista_descend(long count, REAL unit, global REAL* mapped, global const REAL* point,
                          global const REAL* target, REAL step, global REAL* squares) {
  local REAL shared[GROUP];
  vector_t sums = 0;
  FOR_EACH_VECTOR(count) {
    const vector_t gradient = load(mapped, at, end) - load(target, at, end);
    store(load(point, at, end) - step * gradient, mapped, at, end);
    sums += (unit * gradient) * (unit * gradient);
  }
  store_part(sums, squares, shared);
}

kernel void fista_lead(long count, global REAL* point, global const REAL* latest,
                       global const REAL* previous, REAL momentum) {
  FOR_EACH_VECTOR(count) {
    const vector_t own = load(latest, at, end);
    store(own + momentum * (own - load(previous, at, end)), point, at, end);
  }
}

#endif
