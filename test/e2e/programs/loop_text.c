/* Compiled, never run. Only the text tells where these loops start. The comments are as in loop_shapes.c. */
static inline __attribute__((always_inline)) void halve(double *row, int n)
{
    for (int i = 1; i < n; i++) /* loop static/halve/inlined */
        row[i] += row[i - 1] / 2;
}

void shape_directives(double **rows, int n)
{
#pragma omp parallel for
    for (int j = 0; j < n; j++) /* loop static */
        halve(rows[j], n);
#pragma omp parallel for schedule(dynamic)
    for (int j = 0; j < n; j++)     /* loop dynamic */
        for (int i = 0; i < n; i++) /* loop dynamic/within */
            rows[j][i] *= 3;        /* in dynamic/within */
}

void shape_endless(double *x)
{
    while (1) {           /* loop endless */
        *x = *x * *x + 1; /* in endless */
        if (*x > 1e9)
            break;
    }
}
