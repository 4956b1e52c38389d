/* Compiled, never run. A comment "loop A/B" marks loop B within loop A, and "in A/B" a line of its body. */
#include <math.h>
#include <stdlib.h>

void use(int value);
__attribute__((cold)) void complain(int value);

void shape_two_nests(double *a, const double *b, int n, int m)
{
    for (int j = 0; j < m; j++) {     /* loop rows */
        for (int i = 0; i < n; i++) { /* loop rows/columns */
            a[j * n + i] += 2 * b[i]; /* in rows/columns */
        }
    }
    for (int j = 0; j < m; j++) { /* loop again */
        int i = j;
        while (i < n) { /* loop again/decay */
            if (b[i] > 0)
                a[i] += exp(-b[i] * j); /* in again/decay */
            i++;
        }
    }
}

static inline __attribute__((always_inline)) void scale(double *row, int n)
{
    for (int i = 0; i < n; i++) /* loop outer/scale/inlined */
        row[i] *= 1.5;          /* in outer/scale/inlined */
}

void shape_inlined(double **rows, int n, int m)
{
    for (int j = 0; j < m; j++) /* loop outer */
        scale(rows[j], n);
}

void shape_switch(const int *codes, int n)
{
    for (int i = 0; i < n; i++) { /* loop cases */
        switch (codes[i]) {
        case 0:
            use(i);
            break;
        case 1:
            for (int k = 0; k < n; k++) /* loop cases/one */
                use(k ^ i);             /* in cases/one */
            break;
        case 2:
            use(n);
            break;
        case 3:
            use(n * i); /* in cases */
            break;
        case 4:
            use(n - i);
            break;
        case 5:
            complain(i + 77); /* in cases */
            break;
        default:
            break;
        }
    }
}

static __attribute__((noinline)) void give_up(int code)
{
    use(code);
    exit(code);
}

void shape_no_loop(int n, void (*next)(int))
{
    if (n > 100)
        abort();
    use(n);
    if (n < 0)
        give_up(n);
    next(n);
}

void shape_openmp(double *a, int n, int m)
{
#pragma omp parallel
    {
        for (int j = 0; j < m; j++)     /* loop team */
            for (int i = 0; i < n; i++) /* loop team/member */
                a[i] += sqrt(a[i] + j); /* in team/member */
    }
}
