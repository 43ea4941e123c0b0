/* The sparse normal equations of a pose graph, with a block of six unknowns for each key frame. */
#pragma once

#include "base/error.h"
#include "base/symmetric.h"
#include "recognise/layout.h"

#include <stddef.h>

/* The block in the rows of the pair's frame and the columns of its model. */
typedef struct {
    KeyPair pair;
    double m[DOF][DOF];
} Coupling;

/* It must be positive definite. It borrows its arrays. */
typedef struct {
    const Symmetric *diagonal;
    size_t count;
    const Coupling *couplings;
    size_t coupling_count;
} SparseMatrix;

/* Solves matrix * solution = right. Both have DOF numbers for each block; `right` is used up. */
bool sparse_solve(const SparseMatrix *matrix, double *right, double *solution, Error *error);
