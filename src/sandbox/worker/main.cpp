// The process in which a Sandbox runs kernels. It loads the library that started it, and so needs
// no link to it: the library can depend on this program, and any build of it has its worker.

#include <cstdio>

#include "system/process.h"

int main(int count, char** words) {
  const intptr_t link = ndcl_link_to_parent();
  const auto serve = count == 3 ? ndcl_load_function(words[1], "ndcl_serve_sandbox") : nullptr;
  if (serve == nullptr) {
    std::fputs(count == 3 ? "ndcl's library cannot be loaded\n" : "only ndcl starts this program\n",
               stderr);
    return 2;
  }
  reinterpret_cast<void (*)(intptr_t, const char*)>(serve)(link, words[2]);
}
