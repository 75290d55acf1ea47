// Each work group adds up its share of n values. A second launch of one group adds up those sums.
// The group's size is a power of two.
kernel void add_up(global const float* src, global float* sums, local float* room, int n) {
  const int item = get_local_id(0);
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += src[i];
  room[item] = sum;
  for (int apart = get_local_size(0) / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < apart) room[item] += room[item + apart];
  }
  if (item == 0) sums[get_group_id(0)] = room[0];
}
