// A program that needs no files, and links ndcl::core.
#include <ndcl/ndcl.hpp>

int main() {
  const ndcl::NDArray values({3}, std::vector<float>{0, 3, 6});
  const ndcl::NDArray mean = ndcl::Pipeline::parse("mean size=3").run(ndcl::CLapp(), values);
  return mean.to_vector<float>() == std::vector<float>{1.5, 3, 4.5} ? 0 : 1;
}
