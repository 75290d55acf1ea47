// Filters a stack frame by frame, while the next frame uploads and the last one downloads:
//
//   example_streamed_stack IN OUT TRACE.json
#include <fstream>
#include <iostream>
#include <ndcl/ndcl.hpp>

int main(int argc, char** argv) try {
  if (argc != 4) throw ndcl::UsageError("usage: example_streamed_stack IN OUT TRACE.json");
  const ndcl::CLapp app(ndcl::select_device(), {.profile = true});
  const ndcl::XData scan = ndcl::load(argv[1]);
  const ndcl::Shape& shape = scan.array().shape();

  // Transfers overlap only from and to pinned memory.
  auto input = ndcl::NDArray::pinned(app, shape, scan.array().dtype());
  input.copy_from(scan.array());
  ndcl::Plan plan = ndcl::Mean{{.size = 3}}.plan(app, input.frame(0).spec());
  auto output = ndcl::NDArray::pinned(app, shape, plan.output().dtype);

  // Nothing here waits or needs an event: each frame's three stages are kept in order for you.
  const ndcl::Stream up = app.new_stream();
  const ndcl::Stream down = app.new_stream();
  for (std::size_t i = 0; i < shape[shape.rank() - 1]; ++i) {
    input.frame(i).upload(up);
    plan.run(app, input.frame(i), output.frame(i));
    output.frame(i).download(down);
  }
  ndcl::save(argv[2], output);

  std::ofstream trace(argv[3]);
  ndcl::write_chrome_trace(trace, app.take_profile());
} catch (const ndcl::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
