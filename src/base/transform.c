#include "base/transform.h"

#include <math.h>
#include <string.h>

#include "base/vector.h"

/* On each entry of R R^T - I. Rounding R to two decimals gives up to 2 * 0.005 * sqrt(3). */
#define RIGID_TOLERANCE 0.02

/* On the last row of a 4x4: a margin above float rounding and below any real translation. */
#define AFFINE_TOLERANCE 1e-4

/* A chosen margin. Rounding to two decimals can change a quaternion's length by up to 0.01. */
#define UNIT_LENGTH_TOLERANCE 0.05

/* Radians. Below this, sin(x) is x to 12 digits, and linear weights avoid a zero quaternion. */
#define SLERP_ANGLE_MIN 1e-6

Transform transform_identity(void)
{
    return transform_scaling(1, 1, 1);
}

Transform axes_from_camera(Axes axes)
{
    static const Transform turns[] = {
        [AXES_CAMERA] = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        [AXES_FLOOR] = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        [AXES_OPENGL] = {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}},
        [AXES_ROS] = {{{0, 0, 1, 0}, {-1, 0, 0, 0}, {0, -1, 0, 0}}},
    };
    return turns[axes];
}

Transform transform_y_up(const double up[3])
{
    Transform result = {.m[1] = {up[0], up[1], up[2]}};
    bool x_is_up = fabs(up[0]) > M_SQRT1_2;
    vector_cross((double[]){!x_is_up, x_is_up, 0}, up, result.m[2]);
    vector_normalize(result.m[2]);
    vector_cross(up, result.m[2], result.m[0]);
    return result;
}

Transform transform_scaling(double x, double y, double z)
{
    return (Transform){{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, z, 0}}};
}

Transform transform_from_rows(const double *values)
{
    Transform transform;
    memcpy(transform.m, values, sizeof transform.m);
    return transform;
}

Transform transform_from_parts(const double rotation[9], const double translation[3])
{
    const double *r = rotation, *t = translation;
    return (Transform){
        {{r[0], r[1], r[2], t[0]}, {r[3], r[4], r[5], t[1]}, {r[6], r[7], r[8], t[2]}}};
}

static double dot(Quaternion a, Quaternion b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

Transform transform_from_quaternion(Quaternion rotation, const double translation[3])
{
    double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    double s = 2 / dot(rotation, rotation);
    const double matrix[9] = {
        1 - s * (y * y + z * z), s * (x * y - z * w),     s * (x * z + y * w),
        s * (x * y + z * w),     1 - s * (x * x + z * z), s * (y * z - x * w),
        s * (x * z - y * w),     s * (y * z + x * w),     1 - s * (x * x + y * y)};
    return transform_from_parts(matrix, translation);
}

Transform transform_compose(const Transform *c_from_b, const Transform *b_from_a)
{
    Transform product = {0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            for (int k = 0; k < 3; k++)
                product.m[row][column] += c_from_b->m[row][k] * b_from_a->m[k][column];
        product.m[row][3] += c_from_b->m[row][3];
    }
    return product;
}

static double cofactor(const Transform *t, int row, int column)
{
    int r1 = (row + 1) % 3, r2 = (row + 2) % 3, c1 = (column + 1) % 3, c2 = (column + 2) % 3;
    return t->m[r1][c1] * t->m[r2][c2] - t->m[r1][c2] * t->m[r2][c1];
}

double transform_determinant(const Transform *transform)
{
    double sum = 0;
    for (int column = 0; column < 3; column++)
        sum += transform->m[0][column] * cofactor(transform, 0, column);
    return sum;
}

/*
 * R is inverted by cofactors and not transposed, as stored rotations are only nearly orthonormal.
 */
Transform transform_inverse(const Transform *transform)
{
    Transform inverse = {0};
    double determinant = transform_determinant(transform);
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 3; k++) {
            inverse.m[i][k] = cofactor(transform, k, i) / determinant;
            inverse.m[i][3] -= inverse.m[i][k] * transform->m[k][3];
        }
    }
    return inverse;
}

Transform transform_times(const Transform *transform, double times)
{
    const double(*m)[4] = transform->m;
    return transform_from_quaternion(
        quaternion_slerp((Quaternion){.w = 1}, transform_quaternion(transform), times),
        (double[]){times * m[0][3], times * m[1][3], times * m[2][3]});
}

void transform_apply(const Transform *transform, const float in[3], double w, float out[3])
{
    double x = in[0], y = in[1], z = in[2];
    for (int row = 0; row < 3; row++) {
        const double *m = transform->m[row];
        out[row] = (float)(m[0] * x + m[1] * y + m[2] * z + m[3] * w);
    }
}

Transform transform_from_floats(const float rows[12])
{
    Transform rounded;
    for (int i = 0; i < 12; i++)
        rounded.m[i / 4][i % 4] = rows[i];
    return transform_times(&rounded, 1);
}

void transform_to_floats(const Transform *transform, float rows[12])
{
    for (int i = 0; i < 12; i++)
        rows[i] = (float)transform->m[i / 4][i % 4];
}

bool transform_is_finite(const Transform *transform)
{
    for (int i = 0; i < 12; i++)
        if (!isfinite((float)transform->m[i / 4][i % 4]))
            return false;
    return true;
}

double transform_distortion(const Transform *transform)
{
    double most = 0;
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
            most = fmax(most, fabs(vector_dot(transform->m[i], transform->m[k]) - (i == k)));
    return most;
}

bool transform_is_rigid(const Transform *transform)
{
    return transform_is_finite(transform) && transform_distortion(transform) < RIGID_TOLERANCE;
}

double transform_distance(const Transform *transform)
{
    return hypot(hypot(transform->m[0][3], transform->m[1][3]), transform->m[2][3]);
}

double transform_angle(const Transform *transform)
{
    const double(*m)[4] = transform->m;
    return acos(fmax(fmin((m[0][0] + m[1][1] + m[2][2] - 1) / 2, 1), -1));
}

Quaternion transform_quaternion(const Transform *transform)
{
    const double(*m)[4] = transform->m;
    double xy = m[0][1] + m[1][0], xz = m[0][2] + m[2][0], yz = m[1][2] + m[2][1];
    double xw = m[2][1] - m[1][2], yw = m[0][2] - m[2][0], zw = m[1][0] - m[0][1];
    /* Each is the quaternion times four times one of its parts. The longest is the most precise. */
    const Quaternion multiples[] = {{1 + m[0][0] - m[1][1] - m[2][2], xy, xz, xw},
                                    {xy, 1 - m[0][0] + m[1][1] - m[2][2], yz, yw},
                                    {xz, yz, 1 - m[0][0] - m[1][1] + m[2][2], zw},
                                    {xw, yw, zw, 1 + m[0][0] + m[1][1] + m[2][2]}};
    Quaternion q = multiples[0];
    for (int i = 1; i < 4; i++)
        q = dot(multiples[i], multiples[i]) > dot(q, q) ? multiples[i] : q;
    double length = copysign(sqrt(dot(q, q)), q.w);
    return (Quaternion){q.x / length, q.y / length, q.z / length, q.w / length};
}

void matrix_transpose(double *values, int size)
{
    for (int row = 0; row < size; row++) {
        for (int column = 0; column < row; column++) {
            double held = values[row * size + column];
            values[row * size + column] = values[column * size + row];
            values[column * size + row] = held;
        }
    }
}

bool matrix_is_affine(const double values[16])
{
    return fabs(values[12]) + fabs(values[13]) + fabs(values[14]) + fabs(values[15] - 1) <
           AFFINE_TOLERANCE;
}

Quaternion quaternion_from_rotation_vector(const double vector[3])
{
    double angle = sqrt(vector_dot(vector, vector));
    double scale = angle == 0 ? 0.5 : sin(angle / 2) / angle;
    return (Quaternion){scale * vector[0], scale * vector[1], scale * vector[2], cos(angle / 2)};
}

bool quaternion_is_unit(Quaternion rotation)
{
    return fabs(sqrt(dot(rotation, rotation)) - 1) <= UNIT_LENGTH_TOLERANCE;
}

Quaternion quaternion_slerp(Quaternion a, Quaternion b, double fraction)
{
    double length_a = sqrt(dot(a, a)), length_b = sqrt(dot(b, b));
    double cosine = dot(a, b) / (length_a * length_b), angle = acos(fmin(fabs(cosine), 1));
    bool tiny = angle < SLERP_ANGLE_MIN;
    double from = (tiny ? 1 - fraction : sin((1 - fraction) * angle)) / length_a;
    double to = copysign(tiny ? fraction : sin(fraction * angle), cosine) / length_b;
    return (Quaternion){from * a.x + to * b.x, from * a.y + to * b.y, from * a.z + to * b.z,
                        from * a.w + to * b.w};
}
