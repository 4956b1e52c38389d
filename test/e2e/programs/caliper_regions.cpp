// A program with Caliper's annotations that knows nothing of tracerec.
#if __has_include(<caliper/cali.h>)
#include <caliper/cali.h>

__attribute__((noinline)) static void solve()
{
    CALI_CXX_MARK_FUNCTION;
    CALI_CXX_MARK_SCOPE("scope");
    const cali::Annotation::Guard guard(cali::Annotation("level").begin(3));
}

int main()
{
    cali_set_global_int_byname("size", 7);
    CALI_MARK_BEGIN("setup");
    cali_set_string_byname("mesh", "coarse");
    cali_set_string_byname("mesh", "fine");
    cali_end_byname("mesh");
    CALI_MARK_END("setup");

    CALI_CXX_MARK_LOOP_BEGIN(steps, "steps");
    for (int step = 0; step < 3; step++) {
        CALI_CXX_MARK_LOOP_ITERATION(steps, step);
        solve();
    }
    CALI_CXX_MARK_LOOP_END(steps);
}
#endif
