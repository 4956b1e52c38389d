// A Kokkos program that knows nothing of tracerec.
#if __has_include(<Kokkos_Core.hpp>)
#include <Kokkos_Core.hpp>

int main(int argc, char **argv)
{
    Kokkos::ScopeGuard guard(argc, argv);
    Kokkos::View<double *> values("values", 100);
    double sum = 0;
    Kokkos::Profiling::pushRegion("solve");
    Kokkos::parallel_for("fill", 100, [=](int i) { values(i) = i; });
    Kokkos::parallel_reduce(
        "sum", 100, [=](int i, double &part) { part += values(i); }, sum);
    Kokkos::parallel_scan("scan", 100, [=](int i, double &part, bool) { part += values(i); });
    Kokkos::Profiling::popRegion();
    return sum != 4950;
}
#endif
