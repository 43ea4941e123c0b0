/* Vectors of three doubles. */
#pragma once

#include <math.h>

static inline double vector_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double vector_length(const double a[3])
{
    return sqrt(vector_dot(a, a));
}

/* `product` must be neither of the others. */
static inline void vector_cross(const double a[3], const double b[3], double product[3])
{
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* Returns the length that it had. Zeros stay zeros. */
static inline double vector_normalize(double a[3])
{
    double length = vector_length(a);
    for (int i = 0; length > 0 && i < 3; i++)
        a[i] /= length;
    return length;
}
