#include "wire.h"

#include <string.h>

#include "system/process.h"

/// Waking a process takes longer than most calls, so each side stays awake for a moment.
static bool is_readable_soon(intptr_t link) {
  for (const double end = ndcl_seconds() + 100e-6; ndcl_seconds() < end; ndcl_yield()) {
    if (ndcl_is_readable(link, 0)) return true;
  }
  return false;
}

static size_t receive_some(intptr_t link, char* data, size_t most) {
  (void)is_readable_soon(link);
  return ndcl_receive(link, data, most);
}

bool ndcl_put(struct NdclWire* wire, const void* data, size_t bytes) {
  if (bytes > sizeof wire->out - wire->unsent)
    return ndcl_flush(wire) && ndcl_send(wire->link, data, bytes);
  if (bytes > 0) memcpy(wire->out + wire->unsent, data, bytes);
  wire->unsent += bytes;
  return true;
}

bool ndcl_flush(struct NdclWire* wire) {
  const size_t bytes = wire->unsent;
  wire->unsent = 0;
  return ndcl_send(wire->link, wire->out, bytes);
}

bool ndcl_get(struct NdclWire* wire, void* data, size_t bytes) {
  for (size_t done = 0, part = 0; done < bytes; done += part) {
    const size_t rest = bytes - done;
    if (wire->taken == wire->received && data != NULL && rest >= sizeof wire->in) {
      part = receive_some(wire->link, (char*)data + done, rest);
    } else {
      if (wire->taken == wire->received) {
        wire->taken = 0;
        wire->received = receive_some(wire->link, wire->in, sizeof wire->in);
      }
      part = wire->received - wire->taken < rest ? wire->received - wire->taken : rest;
      if (data != NULL) memcpy((char*)data + done, wire->in + wire->taken, part);
      wire->taken += part;
    }
    if (part == 0) return false;
  }
  return true;
}

bool ndcl_await(const struct NdclWire* wire, int milliseconds) {
  return wire->taken < wire->received || is_readable_soon(wire->link) ||
         ndcl_is_readable(wire->link, milliseconds);
}
