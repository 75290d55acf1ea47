#include "system/machine.hpp"

#include <cstdint>

#include "support/catch.hpp"

using namespace ndcl;

TEST_CASE("The host's memory has a known limit") {
  CHECK(system::available_memory() > std::size_t{64} << 20);
  CHECK(system::available_memory() < std::size_t{1} << 48);
}

TEST_CASE("A variable of the environment holds any letters") {
  system::set_environment("NDCL_TEST_LETTERS", "größe 脑");
  CHECK(system::environment("NDCL_TEST_LETTERS") == "größe 脑");
  system::set_environment("NDCL_TEST_LETTERS", "");
  CHECK(system::environment("NDCL_TEST_LETTERS").empty());
}
