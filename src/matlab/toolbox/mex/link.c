#include "link.h"

#include <string.h>

#include "wire.h"

enum { longest_folder = 4096 };

typedef void Serve(const struct NdclRequest*, struct NdclHost*);
static Serve* serve_here;

static struct Server {
  struct NdclChild child;
  struct NdclWire wire;
  /// Ctrl-C leaves a call at any of the host's functions. These say what is then left of its reply.
  bool owes_reply;
  uint64_t unread;
  char folder[longest_folder];
} server;

bool ndcl_is_linked(void) {
  return serve_here != NULL || server.child.process != 0;
}

bool ndcl_load_engine(const char* library) {
  serve_here = (Serve*)ndcl_load_function(library, "ndcl_serve");
  return serve_here != NULL;
}

bool ndcl_start_server(const char* const words[]) {
  struct NdclChild child;
  if (ndcl_start(&child, words, NULL) != 0) return false;
  server = (struct Server){.child = child, .wire.link = child.link};
  return true;
}

void ndcl_unlink(void) {
  if (serve_here != NULL) serve_here(&(struct NdclRequest){0}, NULL);
  serve_here = NULL;
  // The end of the link also interrupts what the server does.
  if (server.child.process != 0) ndcl_finish(&server.child);
}

static bool send_request(const struct NdclRequest* request) {
  bool is_open = ndcl_put(&server.wire, request, sizeof *request);
  for (uint32_t i = 0; is_open && i < request->count; ++i) {
    const struct NdclItem* const item = &request->items[i];
    is_open = ndcl_put(&server.wire, item, sizeof *item) &&
              ndcl_put(&server.wire, item->data, item->bytes);
  }
  return is_open && ndcl_flush(&server.wire);
}

/// The names of files are relative to the folder that the user has changed to.
static bool send_folder(void) {
  char folder[longest_folder];
  ndcl_current_folder(folder, sizeof folder);
  if (strcmp(folder, server.folder) == 0) return true;
  const struct NdclItem item = {.kind = ndcl_folder, .bytes = strlen(folder) + 1, .data = folder};
  memcpy(server.folder, folder, item.bytes);
  return send_request(&(struct NdclRequest){.count = 1, .items = &item});
}

/// Without a host it is dropped.
static bool receive_reply(struct NdclHost* host) {
  while (host != NULL && !ndcl_await(&server.wire, 50)) host->poll();
  struct NdclItem item;
  while (ndcl_get(&server.wire, &item, sizeof item)) {
    server.owes_reply = item.kind != ndcl_end;
    if (!server.owes_reply) return true;
    server.unread = item.bytes;
    void* const data = host != NULL ? host->add(host, &item) : NULL;
    server.unread = 0;
    if (!ndcl_get(&server.wire, data, item.bytes)) break;
  }
  return false;
}

static bool end_interrupted_call(void) {
  if (!server.owes_reply) return true;
  const uint64_t unread = server.unread;
  server.unread = 0;
  return send_request(&(struct NdclRequest){0}) && ndcl_get(&server.wire, NULL, unread) &&
         receive_reply(NULL);
}

bool ndcl_ask(const struct NdclRequest* request, struct NdclHost* host) {
  if (serve_here != NULL) {
    serve_here(request, host);
    return true;
  }
  if (end_interrupted_call() && (host == NULL || send_folder()) && send_request(request)) {
    server.owes_reply = host != NULL;
    if (host == NULL || receive_reply(host)) return true;
  }
  ndcl_unlink();
  return false;
}

void ndcl_release(uint64_t handle) {
  const struct NdclItem item = {.kind = ndcl_handle, .bytes = sizeof handle, .data = &handle};
  const struct NdclRequest request = {.count = 1, .items = &item};
  if (ndcl_is_linked()) ndcl_ask(&request, NULL);
}
