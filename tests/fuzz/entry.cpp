#include <cstdint>

#include "fuzz/target.hpp"
#include "ndcl/core/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    ndcl::test::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const ndcl::Error& error) {
    ndcl::test::require(*error.what() != '\0');
  }
  return 0;
}
