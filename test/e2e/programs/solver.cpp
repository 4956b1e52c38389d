// C++ names, and exceptions that pass through a recorded call.
#include <dlfcn.h>
#include <mpi.h>
#include <stdexcept>

namespace physics
{
template <typename Real> struct Solver {
    __attribute__((noinline)) void step(Real)
    {
        MPI_Barrier(MPI_COMM_WORLD);
    }
};
} // namespace physics

static void on_error(MPI_Comm *, int *, ...)
{
    throw std::runtime_error("MPI");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    try {
        MPI_Send(nullptr, 0, MPI_INT, 77, 0, MPI_COMM_WORLD);
    } catch (const std::runtime_error &) {
        physics::Solver<double>().step(1);
    }
    MPI_Finalize();
    return dlsym(RTLD_DEFAULT, "_ULx86_64_step") ? 1 : 0;
}
