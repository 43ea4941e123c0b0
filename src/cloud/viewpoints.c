/*
 * People pan and tilt a camera freely but seldom roll it, so up is the direction that is most
 * nearly square to the cameras' x axes. Where they hardly pan, their own up settles the rest.
 */
#include "cloud/viewpoints.h"

#include <string.h>

#include "base/vector.h"

/* The weight of the cameras' own up. Panning by 6 degrees either way counts about as much. */
#define PRIOR_WEIGHT 0.01
/* In radians: how far down a camera usually looks. It decides between two axes that both fit. */
#define USUAL_TILT 0.35
/* An axis is up if it leaves the cameras rolled by about 7 degrees more than the best fit does. */
#define AXIS_TOLERANCE 0.015
/* Below this, the mean line of sight is no guide: the cameras went round, or looked down. */
#define AGREEMENT_MIN 0.1

void viewpoints_add(Viewpoints *viewpoints, const Transform *upright)
{
    Transform pose = transform_inverse(upright);
    for (int i = 0; i < 3; i++) {
        const double *row = pose.m[i];
        viewpoints->up[i] += row[1];
        viewpoints->back[i] += row[2];
        viewpoints->eye[i] += row[3];
        for (int k = 0; k < 3; k++)
            viewpoints->right_by_right[i][k] += row[0] * pose.m[k][0];
        if (viewpoints->count == 0)
            viewpoints->first_back[i] = row[2];
    }
    viewpoints->count++;
}

/* The cameras' mean squared roll if `up` is up, and its weighted distance from `prior`. */
static double misfit(const Viewpoints *viewpoints, const double up[3], const double prior[3])
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += up[i] * vector_dot(viewpoints->right_by_right[i], up) / viewpoints->count +
               PRIOR_WEIGHT * (up[i] - prior[i]) * (up[i] - prior[i]);
    return sum;
}

/* The direction of least misfit, with the cameras' own up as the prior. */
static void fit_up(const Viewpoints *viewpoints, double up[3])
{
    Transform system = {0};
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
            system.m[i][k] =
                viewpoints->right_by_right[i][k] / viewpoints->count + (i == k ? PRIOR_WEIGHT : 0);
    Transform solver = transform_inverse(&system);
    for (int i = 0; i < 3; i++)
        up[i] = vector_dot(solver.m[i], viewpoints->up);
    if (vector_normalize(up) == 0)
        up[1] = -1; /* as many cameras were upside down as not */
}

/* Many worlds have gravity along an axis, which is then better than any estimate. */
static void find_up(const Viewpoints *viewpoints, double up[3])
{
    double prior[3];
    for (int i = 0; i < 3; i++)
        prior[i] = cos(USUAL_TILT) * viewpoints->up[i] + sin(USUAL_TILT) * viewpoints->back[i];
    vector_normalize(prior);
    fit_up(viewpoints, up);
    double least = misfit(viewpoints, up, prior) + AXIS_TOLERANCE;
    for (int i = 0; i < 3; i++) {
        double axis[3] = {0};
        axis[i] = copysign(1, prior[i]);
        if (misfit(viewpoints, axis, prior) < least) {
            least = misfit(viewpoints, axis, prior);
            memcpy(up, axis, sizeof axis);
        }
    }
}

Transform viewpoints_level(const Viewpoints *viewpoints)
{
    Transform level = {0};
    double *right = level.m[0], *up = level.m[1], *back = level.m[2];
    find_up(viewpoints, up);
    const double *guides[] = {viewpoints->back, viewpoints->first_back, (double[]){0, 0, 1},
                              (double[]){0, -1, 0}};
    for (int i = 0; i < 4; i++) {
        vector_cross(up, guides[i], right);
        if (vector_normalize(right) > AGREEMENT_MIN * (i == 0 ? viewpoints->count : 1))
            break;
    }
    vector_cross(right, up, back);
    for (int i = 0; i < 3; i++)
        level.m[i][3] = -vector_dot(level.m[i], viewpoints->eye) / viewpoints->count;
    return level;
}

/* x stays as near to x as it can, which gives the usual turns from z up and from y down. */
Transform viewpoints_turn_y_up(const Viewpoints *viewpoints)
{
    Transform turn = {0};
    double *right = turn.m[0], *up = turn.m[1], *back = turn.m[2];
    find_up(viewpoints, up);
    bool x_is_up = fabs(up[0]) > M_SQRT1_2;
    vector_cross((double[]){!x_is_up, x_is_up, 0}, up, back);
    vector_normalize(back);
    vector_cross(up, back, right);
    return turn;
}
