/* Compiled, never run. The comments are as in loop_shapes.c. */
void shape_directives(double **rows, int n, int m)
{
#pragma omp parallel for
    for (int j = 0; j < n; j++)     /* loop shared */
        for (int i = 0; i < m; i++) /* loop shared/within */
            rows[j][i] *= 3;        /* in shared/within */
}
