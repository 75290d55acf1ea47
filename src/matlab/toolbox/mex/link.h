// The way to the engine, which is a library in this process or a server in one of its own.

#ifndef NDCL_LINK_H
#define NDCL_LINK_H

#include <stdbool.h>

#include "protocol.h"

bool ndcl_is_linked(void);
bool ndcl_load_engine(const char* library);
/// Takes a command's words, which end with null.
bool ndcl_start_server(const char* const words[]);
void ndcl_unlink(void);

/// As `ndcl_serve`. It gives false if the server has ended.
bool ndcl_ask(const struct NdclRequest* request, struct NdclHost* host);
void ndcl_release(uint64_t handle);

#endif
