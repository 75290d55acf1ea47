// The process in which a Sandbox runs kernels. It loads the library that started it, and so needs
// no link to it: the library can depend on this program, and any build of it has its worker.

#include <dlfcn.h>

#include <cstdio>

int main(int count, char** words) {
  void* const library = count == 3 ? dlopen(words[1], RTLD_NOW) : nullptr;
  void* const serve = library != nullptr ? dlsym(library, "ndcl_serve_sandbox") : nullptr;
  if (serve == nullptr) {
    std::fprintf(stderr, "%s\n", count == 3 ? dlerror() : "only ndcl starts this program");
    return 2;
  }
  reinterpret_cast<void (*)(const char*)>(serve)(words[2]);
}
