// Fits the census pipeline across ranks: mpirun -n 3 fit OUTPUT FILE...

#include "../census.hpp"

#include <sinter/interop/mpi.hpp>

#include <cstdio>

namespace {

namespace sn = sinter;

void fit(std::vector<std::string> const& files, std::string const& output, int rank) {
  auto const mine = sn::mpi::my_parts(sn::csv(files), MPI_COMM_WORLD);
  auto const fitted = sn::mpi::fit(census::features{}, mine, MPI_COMM_WORLD, {.threads = 1});
  if (rank == 0) fitted.save(output);
}

}  // namespace

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int status = 0;
  try {
    if (argc < 3) throw sn::error("usage: fit OUTPUT FILE...");
    fit({argv + 2, argv + argc}, argv[1], rank);
  } catch (sn::error const& failure) {
    if (rank == 0) static_cast<void>(std::fprintf(stderr, "%s\n", failure.what()));
    status = 1;
  }
  MPI_Finalize();
  return status;
}
