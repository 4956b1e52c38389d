/* Annotated regions among instrumented functions. */
#include <tracerec/annotate.h>

static __attribute__((noinline)) void work(void)
{
    tracerec_begin("inner");
    tracerec_end("inner");
}

int main(void)
{
    tracerec_begin("outer");
    work();
    tracerec_end("outer");
}
