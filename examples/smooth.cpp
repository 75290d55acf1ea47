// Smooths an array in a file:  example_smooth IN OUT
#include <iostream>
#include <ndcl/ndcl.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw ndcl::UsageError("usage: example_smooth IN OUT");

  const ndcl::CLapp app;  // The best device present.
  const ndcl::XData scan = ndcl::load(argv[1]);
  const ndcl::Mean smooth{{.size = 3}};
  ndcl::save(argv[2], smooth.run(app, scan));
} catch (const ndcl::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
