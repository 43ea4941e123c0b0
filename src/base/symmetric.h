/* Small symmetric matrices of doubles, by their eigenvalues. */
#pragma once

enum { SYMMETRIC_SIZE_MAX = 6 };

/* A smaller matrix uses the top left corner. */
typedef struct {
    double m[SYMMETRIC_SIZE_MAX][SYMMETRIC_SIZE_MAX];
} Symmetric;

/* The eigenvalues in rising order, and a unit eigenvector in the row of each. */
typedef struct {
    int size;
    double values[SYMMETRIC_SIZE_MAX], vectors[SYMMETRIC_SIZE_MAX][SYMMETRIC_SIZE_MAX];
} Spectrum;

Spectrum spectrum_of(Symmetric matrix, int size);
/* Adds the matrix that has this spectrum. */
void symmetric_add_spectrum(Symmetric *sum, const Spectrum *spectrum);
/* The quadratic form v^T M v, of a matrix of the full size. */
double symmetric_form(const Symmetric *matrix, const double vector[SYMMETRIC_SIZE_MAX]);
