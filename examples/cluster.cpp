// Smooths a file of any size on all ranks: mpirun -n 4 example_cluster IN OUT

#include <iostream>
#include <ndcl/ndcl.hpp>
#include <ndcl/slabs/mpi_team.hpp>

int main(int argc, char** argv) try {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  if (argc != 3) throw ndcl::UsageError("usage: example_cluster IN OUT");

  ndcl::SlabRunner runner({ndcl::CLapp()}, ndcl::Mean{{.size = 3}},
                          {.memory = 1 << 30, .team = ndcl::mpi_team()});
  runner.run(argv[1], argv[2]);

  MPI_Finalize();
} catch (const ndcl::Error& error) {
  std::cerr << error.what() << '\n';
  MPI_Abort(MPI_COMM_WORLD, 1);
}
