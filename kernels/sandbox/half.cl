// For a user's kernel that has an array of float32 in half precision.

kernel void to_half(global const float* values, global half* bits) {
  vstore_half(values[get_global_id(0)], get_global_id(0), bits);
}

kernel void from_half(global const half* bits, global float* values) {
  values[get_global_id(0)] = vload_half(get_global_id(0), bits);
}
