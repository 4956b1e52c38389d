// Exceptions pass through instrumented functions, whose exit hooks Clang does not call.
#define CALLED __attribute__((noinline))

namespace solver
{

volatile int sink;

CALLED void fail(int code)
{
    throw code;
}

CALLED void attempt(int code)
{
    fail(code);
}

CALLED void recover(double)
{
    sink = 1;
}

} // namespace solver

int main()
{
    for (int i = 0; i < 4; i++) {
        try {
            solver::attempt(i);
        } catch (int) {
            if (i % 2)
                solver::recover(0);
        }
    }
}
