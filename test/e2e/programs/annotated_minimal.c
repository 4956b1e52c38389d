/* Every annotation, in what is both C89 and C++. */
#include <tracerec/annotate.h>

int main(void)
{
    TRACEREC_SCOPE("whole");
    errno = 0;
    tracerec_iteration(1);
    tracerec_begin("part");
    tracerec_context_begin("level", -3);
    tracerec_context_begin_text("solver", "cg");
    tracerec_context_end("solver");
    tracerec_context_end("level");
    tracerec_end("part");
#ifdef __cplusplus
    try {
        const tracerec::scope number("thrown", 0), text("by", "hand");
        throw 1;
    } catch (int) {
    }
#endif
    tracerec_pause();
    tracerec_resume();
    return errno;
}
