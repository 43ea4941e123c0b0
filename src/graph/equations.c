/*
 * Preconditioned conjugate gradients. The preconditioner is the Cholesky factor of a band about the
 * diagonal. A video's links mostly join key frames that are close in time, so the band holds the
 * long chains on which plain conjugate gradients crawl, and only the loops need iterations.
 */
#include "graph/equations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BAND_BLOCKS = 6, BAND = (BAND_BLOCKS + 1) * DOF, ITERATIONS_MOST = 400 };
/* Of the first residual's square. Gauss-Newton corrects what remains. */
#define RESIDUAL_FRACTION 1e-4

/* Row i holds the columns from i - BAND + 1 to i. */
typedef double BandRow[BAND];

static double *entry(BandRow *band, size_t row, size_t column)
{
    return &band[row][BAND - 1 + column - row];
}

static size_t first_column(size_t row)
{
    return row < BAND ? 0 : row - BAND + 1;
}

static double dot(const double *a, const double *b, size_t size)
{
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Leaving out a link's coupling, but not its share of the diagonal, keeps the band positive. */
static void fill_band(const SparseMatrix *matrix, BandRow *band)
{
    for (size_t row = 0; row < matrix->count * DOF; row++)
        for (size_t k = 0; k <= row % DOF; k++)
            *entry(band, row, row - row % DOF + k) = matrix->diagonal[row / DOF].m[row % DOF][k];
    for (const Coupling *at = matrix->couplings; at < matrix->couplings + matrix->coupling_count;
         at++) {
        for (int i = 0; i < DOF * DOF && abs(at->pair.frame - at->pair.model) <= BAND_BLOCKS; i++) {
            size_t row = (size_t)at->pair.frame * DOF + (size_t)i / DOF;
            size_t column = (size_t)at->pair.model * DOF + (size_t)i % DOF;
            *(row > column ? entry(band, row, column) : entry(band, column, row)) +=
                at->m[i / DOF][i % DOF];
        }
    }
}

static void factorize(BandRow *band, size_t size)
{
    for (size_t row = 0; row < size; row++) {
        size_t first = first_column(row);
        for (size_t column = first; column <= row; column++) {
            double *own = entry(band, row, column);
            double rest =
                *own - dot(entry(band, row, first), entry(band, column, first), column - first);
            *own =
                column < row ? rest / *entry(band, column, column) : sqrt(fmax(rest, 1e-12 * *own));
        }
    }
}

static void precondition(BandRow *band, size_t size, const double *in, double *out)
{
    for (size_t row = 0; row < size; row++) {
        size_t first = first_column(row);
        out[row] = (in[row] - dot(entry(band, row, first), out + first, row - first)) /
                   *entry(band, row, row);
    }
    for (size_t row = size; row-- > 0;) {
        out[row] /= *entry(band, row, row);
        for (size_t column = first_column(row); column < row; column++)
            out[column] -= *entry(band, row, column) * out[row];
    }
}

static void multiply(const SparseMatrix *matrix, const double *in, double *out)
{
    for (size_t row = 0; row < matrix->count * DOF; row++)
        out[row] = dot(matrix->diagonal[row / DOF].m[row % DOF], in + row - row % DOF, DOF);
    for (const Coupling *at = matrix->couplings; at < matrix->couplings + matrix->coupling_count;
         at++) {
        size_t rows = (size_t)at->pair.frame * DOF, columns = (size_t)at->pair.model * DOF;
        for (size_t i = 0; i < DOF; i++) {
            out[rows + i] += dot(at->m[i], in + columns, DOF);
            for (size_t k = 0; k < DOF; k++)
                out[columns + k] += at->m[i][k] * in[rows + i];
        }
    }
}

bool sparse_solve(const SparseMatrix *matrix, double *right, double *solution, Error *error)
{
    size_t size = matrix->count * DOF;
    BandRow *band = calloc(size, sizeof(BandRow) + 2 * sizeof(double));
    if (!band)
        return fail_memory(error);
    double *direction = (double *)(band + size), *work = direction + size, first = 0, last = 1;
    fill_band(matrix, band);
    factorize(band, size);
    memset(solution, 0, size * sizeof *solution);
    for (int iteration = 0; iteration < ITERATIONS_MOST; iteration++) {
        precondition(band, size, right, work);
        double square = dot(right, work, size);
        first = iteration ? first : square;
        if (!(square > RESIDUAL_FRACTION * first))
            break;
        for (size_t i = 0; i < size; i++)
            direction[i] = work[i] + square / last * direction[i];
        multiply(matrix, direction, work);
        double length = square / dot(direction, work, size);
        for (size_t i = 0; i < size; i++) {
            solution[i] += length * direction[i];
            right[i] -= length * work[i];
        }
        last = square;
    }
    free(band);
    return true;
}
