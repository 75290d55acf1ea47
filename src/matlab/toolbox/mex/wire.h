// The link between the MEX file and the server. Each function gives false once that is closed.

#ifndef NDCL_WIRE_H
#define NDCL_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// It gathers small items, so that a request or a reply takes one system call at each end.
struct NdclWire {
  intptr_t link;
  size_t unsent;
  size_t taken;
  size_t received;
  char out[4096];
  char in[4096];
};

bool ndcl_put(struct NdclWire* wire, const void* data, size_t bytes);
bool ndcl_flush(struct NdclWire* wire);
/// Null skips the bytes.
bool ndcl_get(struct NdclWire* wire, void* data, size_t bytes);
/// Whether `ndcl_get` has something to tell within that time.
bool ndcl_await(const struct NdclWire* wire, int milliseconds);

#ifdef __cplusplus
}
#endif

#endif
