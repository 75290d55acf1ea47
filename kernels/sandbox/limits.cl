// Kernels that do nothing but one kind of operation, to measure a device's rate of that. Each item
// has several chains, so that no operation waits for the last. Macros: T, a vector type; CHAINS;
// and STEP(x), one link of a chain, in which `seed` and `share` are numbers unknown to the
// compiler.
#define EACH_CHAIN _Pragma("unroll") for (int k = 0; k < CHAINS; ++k)

kernel void repeat_operation(global T* results, int number, int rounds) {
  const T seed = (T)number, share = 1 / seed;
  T x[CHAINS];
  EACH_CHAIN x[k] = seed + (T)(get_global_id(0) % 7 + k);
  for (int round = 0; round < rounds; round += 4) {
    EACH_CHAIN x[k] = STEP(x[k]);
    EACH_CHAIN x[k] = STEP(x[k]);
    EACH_CHAIN x[k] = STEP(x[k]);
    EACH_CHAIN x[k] = STEP(x[k]);
  }
  T sum = 0;
  EACH_CHAIN sum += x[k];
  results[get_global_id(0)] = sum;
}
