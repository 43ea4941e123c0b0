/* Jacobi's method: plane rotations clear one entry after another, until the matrix is diagonal. */
#include "base/symmetric.h"

#include <math.h>
#include <string.h>

/* It converges quadratically, and six sweeps usually reach a double's precision. */
enum { SWEEPS = 8 };

static void rotate(double *a, double *b, double cosine, double sine)
{
    double first = cosine * *a - sine * *b;
    *b = sine * *a + cosine * *b;
    *a = first;
}

static void clear_entry(Symmetric *matrix, Symmetric *vectors, int size, int p, int q)
{
    double(*m)[SYMMETRIC_SIZE_MAX] = matrix->m;
    if (!(fabs(m[p][q]) > 1e-17 * (fabs(m[p][p]) + fabs(m[q][q]))))
        return;
    double ratio = (m[q][q] - m[p][p]) / (2 * m[p][q]);
    double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
    double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
    for (int i = 0; i < size; i++)
        rotate(&m[i][p], &m[i][q], cosine, sine);
    for (int i = 0; i < size; i++) {
        rotate(&m[p][i], &m[q][i], cosine, sine);
        rotate(&vectors->m[p][i], &vectors->m[q][i], cosine, sine);
    }
}

Spectrum spectrum_of(Symmetric matrix, int size)
{
    Symmetric vectors = {0};
    for (int i = 0; i < size; i++)
        vectors.m[i][i] = 1;
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int p = 0; p < size; p++)
            for (int q = p + 1; q < size; q++)
                clear_entry(&matrix, &vectors, size, p, q);
    Spectrum spectrum = {.size = size};
    for (int i = 0; i < size; i++) {
        int rank = 0;
        for (int k = 0; k < size; k++)
            rank += matrix.m[k][k] < matrix.m[i][i] || (matrix.m[k][k] == matrix.m[i][i] && k < i);
        spectrum.values[rank] = matrix.m[i][i];
        memcpy(spectrum.vectors[rank], vectors.m[i], sizeof vectors.m[i]);
    }
    return spectrum;
}

void symmetric_add_spectrum(Symmetric *sum, const Spectrum *spectrum)
{
    for (int n = 0; n < spectrum->size; n++)
        for (int i = 0; i < spectrum->size; i++)
            for (int k = 0; k < spectrum->size; k++)
                sum->m[i][k] +=
                    spectrum->values[n] * spectrum->vectors[n][i] * spectrum->vectors[n][k];
}

double symmetric_form(const Symmetric *matrix, const double vector[SYMMETRIC_SIZE_MAX])
{
    double sum = 0;
    for (int i = 0; i < SYMMETRIC_SIZE_MAX; i++)
        for (int k = 0; k < SYMMETRIC_SIZE_MAX; k++)
            sum += vector[i] * matrix->m[i][k] * vector[k];
    return sum;
}
