// The engine in a process of its own, which answers the MEX file over its standard input.

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <new>
#include <random>
#include <string_view>
#include <vector>

#include "ndcl/core/path.hpp"
#include "protocol.h"
#include "wire.h"

namespace {

volatile std::sig_atomic_t is_interrupted = 0;
NdclWire wire{};

/// A terminal tells this process of Ctrl-C too. Windows forgets a handler once it has called it.
void hear_interruptions() {
  is_interrupted = 0;
  std::signal(SIGINT, [](int /*unused*/) { is_interrupted = 1; });
}

struct Interruption {};

/// Items, with the memory of their data.
struct Message : NdclHost {
  Message() : NdclHost{append, check} {}

  static void* append(NdclHost* host, const NdclItem* item) {
    auto& message = static_cast<Message&>(*host);
    void* const data =
        message.memory.emplace_back(std::make_unique_for_overwrite<char[]>(item->bytes)).get();
    message.items.emplace_back(*item).data = data;
    return data;
  }

  static void check() {
    // While the MEX file waits for a reply, it sends nothing else.
    if (is_interrupted != 0 || ndcl_await(&wire, 0)) throw Interruption();
  }

  void fail(std::string_view text) {
    items.clear();
    NdclItem item{};
    item.kind = ndcl_error;
    item.bytes = text.size();
    text.copy(static_cast<char*>(append(this, &item)), text.size());
  }

  std::vector<NdclItem> items;
  std::vector<std::unique_ptr<char[]>> memory;
};

bool send_reply(Message& reply) {
  reply.items.emplace_back().kind = ndcl_end;
  for (const NdclItem& item : reply.items) {
    if (!ndcl_put(&wire, &item, sizeof item) || !ndcl_put(&wire, item.data, item.bytes))
      return false;
  }
  return ndcl_flush(&wire);
}

/// In a folder that is gone, no relative name may find another folder's file.
void change_folder(const char* name) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::current_path(ndcl::path_of(name), error);
  if (!error) return;
  const fs::path empty =
      fs::temp_directory_path() / ndcl::path_of("ndcl-" + std::to_string(std::random_device()()));
  fs::create_directory(empty);
  fs::current_path(empty);
  fs::remove(empty, error);
}

/// Gives false once the MEX file is gone.
bool serve_one() {
  constexpr std::string_view no_memory = "ndcl:failed ndcl: there is too little memory";
  NdclRequest request{};
  if (!ndcl_get(&wire, &request, sizeof request)) return false;
  if (request.count == 0) return true;
  hear_interruptions();
  Message given;
  Message reply;
  for (std::uint32_t i = 0; i < request.count; ++i) {
    NdclItem item{};
    if (!ndcl_get(&wire, &item, sizeof item)) return false;
    void* data = nullptr;
    try {
      data = Message::append(&given, &item);
    } catch (const std::bad_alloc&) {
      reply.fail(no_memory);
    }
    if (!ndcl_get(&wire, data, item.bytes)) return false;
  }
  request.items = given.items.data();
  if (request.items->kind == ndcl_folder) {
    change_folder(static_cast<const char*>(request.items->data));
    return true;
  }
  try {
    if (reply.items.empty()) ndcl_serve(&request, &reply);
  } catch (const Interruption&) {
    reply.fail("ndcl:interrupted ndcl: the work was interrupted");
  } catch (const std::bad_alloc&) {
    reply.fail(no_memory);
  }
  return given.items.front().kind == ndcl_handle || send_reply(reply);
}

}  // namespace

int main() {
  wire.link = ndcl_link_to_parent();
  hear_interruptions();
  while (serve_one()) {
  }
  std::_Exit(0);
}
