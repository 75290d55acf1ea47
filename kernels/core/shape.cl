// An array's shape for kernels of any rank. Declare a parameter `ndcl_shape` and pass a Shape.
#pragma once

#define NDCL_MAX_RANK 16

// Axes beyond `rank` have the length 1. Strides are in elements, and axis 0 varies fastest.
typedef struct {
  ulong rank;
  ulong count;
  long length[NDCL_MAX_RANK];
  long stride[NDCL_MAX_RANK];
} ndcl_shape;

// The coordinate on one axis of the element at a linear index.
long ndcl_coordinate(const ndcl_shape* shape, ulong index, int axis) {
  return index / shape->stride[axis] % shape->length[axis];
}

// Fills position[0 .. rank) for a linear index.
void ndcl_position(const ndcl_shape* shape, ulong index, long* position) {
  for (int axis = 0; axis < shape->rank; ++axis) {
    position[axis] = index % shape->length[axis];
    index /= shape->length[axis];
  }
}

// The linear index of a position.
ulong ndcl_index(const ndcl_shape* shape, const long* position) {
  ulong index = 0;
  for (int axis = 0; axis < shape->rank; ++axis) index += position[axis] * shape->stride[axis];
  return index;
}

// Whether a position lies inside the array.
bool ndcl_contains(const ndcl_shape* shape, const long* position) {
  for (int axis = 0; axis < shape->rank; ++axis) {
    if (position[axis] < 0 || position[axis] >= shape->length[axis]) return false;
  }
  return true;
}
