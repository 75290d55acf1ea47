#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"
#include "support/devices.hpp"
#include "system/process.h"

void ndcl::test::check_mentions(const std::string& text,
                                std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    INFO("'" << part << "' is not in: " << text);
    CHECK(text.find(part) != std::string::npos);
  }
}

NDCL_LOADABLE int run_tests(int count, char** words) {
  const int status = Catch::Session().run(count, words);
  ndcl::test::close_apps();
  return status;
}
