/*
 * The 6x6 normal equations of a Gauss-Newton step, and their solution by Cholesky factorisation.
 * Translation is divided by the scene's mean depth, which makes it an angle, so that all six
 * degrees of freedom can be compared and damped alike. Loops have fixed lengths, and unroll into
 * registers.
 */
#pragma once

#include "track/state.h"

#define FOR_EACH_DOF(i) _Pragma("unroll") for (int i = 0; i < DOF; i++)

/* A small motion. */
typedef struct {
    float along[DOF];
} Twist;

typedef struct {
    float hessian[TRIANGLE_SIZE], gradient[DOF];
} NormalEquations;

/* From one term's sums, whose translations are in metres. */
INLINE NormalEquations equations_of(local const float *term, float weight, float depth)
{
    NormalEquations equations;
    FOR_EACH_DOF (i) {
        float factor = i < 3 ? weight : weight * depth;
        equations.gradient[i] = factor * term[TERM_GRADIENT + i];
        FOR_EACH_DOF (k)
            if (k <= i)
                equations.hessian[TRIANGLE(i, k)] =
                    factor * (k < 3 ? 1.0f : depth) * term[TERM_HESSIAN + TRIANGLE(i, k)];
    }
    return equations;
}

INLINE NormalEquations combined(NormalEquations first, const NormalEquations *second, float weight)
{
#pragma unroll
    for (int i = 0; i < TRIANGLE_SIZE; i++)
        first.hessian[i] += weight * second->hessian[i];
    FOR_EACH_DOF (i)
        first.gradient[i] += weight * second->gradient[i];
    return first;
}

/* What a step adds to the weighted sum of squares. */
INLINE float change_in_cost(const NormalEquations *equations, Twist step)
{
    float change = 0.0f;
    FOR_EACH_DOF (i) {
        change += 2.0f * step.along[i] * equations->gradient[i];
        FOR_EACH_DOF (k)
            change += step.along[i] * step.along[k] *
                      equations->hessian[k <= i ? TRIANGLE(i, k) : TRIANGLE(k, i)];
    }
    return change;
}

INLINE float largest_diagonal(const NormalEquations *equations)
{
    float largest = 0.0f;
    FOR_EACH_DOF (i)
        largest = fmax(largest, equations->hessian[TRIANGLE(i, i)]);
    return largest;
}

/* Leaves the Cholesky factor, with its diagonal inverted. That is not finite if it is singular. */
INLINE void factorize(float *hessian)
{
    FOR_EACH_DOF (i) {
        FOR_EACH_DOF (k) {
            if (k > i)
                continue;
            float rest = hessian[TRIANGLE(i, k)];
            FOR_EACH_DOF (n)
                if (n < k)
                    rest -= hessian[TRIANGLE(i, n)] * hessian[TRIANGLE(k, n)];
            hessian[TRIANGLE(i, k)] = k < i ? rest * hessian[TRIANGLE(k, k)] : rsqrt(rest);
        }
    }
}

/* Solves hessian * step = -gradient, which gives the step with the least cost. */
INLINE Twist solve(NormalEquations equations)
{
    const float *factor = equations.hessian;
    Twist step;
    factorize(equations.hessian);
    FOR_EACH_DOF (i) {
        float rest = -equations.gradient[i];
        FOR_EACH_DOF (k)
            if (k < i)
                rest -= factor[TRIANGLE(i, k)] * step.along[k];
        step.along[i] = rest * factor[TRIANGLE(i, i)];
    }
    FOR_EACH_DOF (back) {
        int i = DOF - 1 - back;
        FOR_EACH_DOF (k)
            if (k > i)
                step.along[i] -= factor[TRIANGLE(k, i)] * step.along[k];
        step.along[i] *= factor[TRIANGLE(i, i)];
    }
    return step;
}
