// What the MEX file and the engine say to each other, within a process or between two.

#ifndef NDCL_PROTOCOL_H
#define NDCL_PROTOCOL_H

#include <stdint.h>

#include "system/process.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { ndcl_max_rank = 16 };

enum NdclKind {
  ndcl_array,
  ndcl_text,
  /// The number of an ndclArray, in 8 bytes.
  ndcl_handle,
  /// An argument of any other class, with the name of that.
  ndcl_other,
  /// The current folder, which only a server is told. It has no reply.
  ndcl_folder,
  // The rest is only in replies. A warning and an error have their identifier as their first word.
  ndcl_printed,
  ndcl_warning,
  ndcl_error,
  ndcl_end
};

/// An argument, or a part of a reply.
struct NdclItem {
  uint32_t kind;
  /// As ndcl::DType counts.
  uint32_t dtype;
  /// Which output it is.
  uint32_t place;
  uint32_t rank;
  uint64_t lengths[ndcl_max_rank];
  uint64_t bytes;
  const void* data;
};

/// The first item names the function. A handle in its place is released, and a request without
/// items closes the devices. Those two have no reply. To a server, the second only interrupts the
/// request before it.
struct NdclRequest {
  uint32_t outputs;
  uint32_t count;
  const struct NdclItem* items;
};

/// Either function may leave by an exception, which passes through the engine.
struct NdclHost {
  /// Adds an item to the reply, and gives the memory for its data.
  void* (*add)(struct NdclHost* host, const struct NdclItem* item);
  /// Lets the user interrupt long work.
  void (*poll)(void);
};

NDCL_LOADABLE void ndcl_serve(const struct NdclRequest* request, struct NdclHost* host);

#ifdef __cplusplus
}
#endif

#endif
