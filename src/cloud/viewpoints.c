/*
 * People pan and tilt a camera freely but seldom roll it, so up is the direction most nearly
 * perpendicular to the cameras' x axes (Brown and Lowe, "Automatic Panoramic Image Stitching using
 * Invariant Features", IJCV 2007). We add the cameras' own up as a prior, which decides where they
 * hardly pan, and snap to a coordinate axis that fits nearly as well.
 */
#include "cloud/viewpoints.h"

#include <string.h>

#include "base/vector.h"

/* The prior's least weight. Panning by 6 degrees either way counts about as much. */
#define PRIOR_WEIGHT 0.01
/* The prior's weight grows with the roll that remains, because rolled cameras are poor evidence. */
#define WEIGHT_PER_ROLL 2
/* An axis is up if it leaves the cameras rolled by about 7 degrees more than the best fit does. */
#define AXIS_TOLERANCE 0.015
#define TOLERANCE_PER_ROLL 0.5
/* Below this, the mean line of sight is no guide: the cameras went round, or looked down. */
#define AGREEMENT_MIN 0.1

void viewpoints_add_all(Viewpoints *viewpoints, const Viewpoints *more)
{
    for (int i = 0; i < 3; i++) {
        viewpoints->right[i] += more->right[i];
        viewpoints->up[i] += more->up[i];
        viewpoints->back[i] += more->back[i];
        viewpoints->eye[i] += more->eye[i];
        viewpoints->known_up[i] = more->known_up[i];
        for (int k = 0; k < 3; k++) {
            viewpoints->right_by_right[i][k] += more->right_by_right[i][k];
            viewpoints->up_by_up[i][k] += more->up_by_up[i][k];
        }
        if (viewpoints->count == 0)
            viewpoints->first_back[i] = more->first_back[i];
    }
    viewpoints->count += more->count;
}

void viewpoints_add(Viewpoints *viewpoints, const Transform *upright_from_output,
                    const double known_up[3])
{
    Transform output_from_upright = transform_inverse(upright_from_output);
    Viewpoints one = {.count = 1};
    for (int i = 0; i < 3; i++) {
        const double *row = output_from_upright.m[i];
        one.right[i] = row[0];
        one.up[i] = row[1];
        one.back[i] = one.first_back[i] = row[2];
        one.eye[i] = row[3];
        one.known_up[i] = known_up[i];
        for (int k = 0; k < 3; k++) {
            one.right_by_right[i][k] = row[0] * output_from_upright.m[k][0];
            one.up_by_up[i][k] = row[1] * output_from_upright.m[k][1];
        }
    }
    viewpoints_add_all(viewpoints, &one);
}

Viewpoints viewpoints_rolled(const Viewpoints *viewpoints)
{
    Viewpoints rolled = *viewpoints;
    for (int i = 0; i < 3; i++) {
        rolled.right[i] = viewpoints->up[i];
        rolled.up[i] = -viewpoints->right[i];
    }
    memcpy(rolled.right_by_right, viewpoints->up_by_up, sizeof rolled.up_by_up);
    memcpy(rolled.up_by_up, viewpoints->right_by_right, sizeof rolled.up_by_up);
    return rolled;
}

double viewpoints_roll(const Viewpoints *viewpoints, const double up[3])
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += up[i] * vector_dot(viewpoints->right_by_right[i], up);
    return sum / viewpoints->count;
}

static double cost_of(const Viewpoints *viewpoints, const double up[3], const double prior[3],
                      double weight)
{
    return viewpoints_roll(viewpoints, up) + 2 * weight * (1 - vector_dot(up, prior));
}

/* Minimises the cost without the constraint of unit length, and then normalises. */
static void fit_up(const Viewpoints *viewpoints, const double prior[3], double weight, double up[3])
{
    Transform system = {0};
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
            system.m[i][k] =
                viewpoints->right_by_right[i][k] / viewpoints->count + (i == k ? weight : 0);
    Transform solver = transform_inverse(&system);
    for (int i = 0; i < 3; i++)
        up[i] = vector_dot(solver.m[i], prior);
    vector_normalize(up);
}

/* Many worlds have gravity along an axis, which is then better than any estimate. */
static void find_up(const Viewpoints *viewpoints, double up[3])
{
    memcpy(up, viewpoints->known_up, sizeof viewpoints->known_up);
    if (vector_normalize(up) > 0)
        return;
    double prior[3];
    for (int i = 0; i < 3; i++)
        prior[i] = cos(USUAL_TILT) * viewpoints->up[i] + sin(USUAL_TILT) * viewpoints->back[i];
    if (vector_normalize(prior) == 0)
        prior[1] = -1; /* the cameras cancel out */
    fit_up(viewpoints, prior, PRIOR_WEIGHT, up);
    double roll = viewpoints_roll(viewpoints, up), weight = PRIOR_WEIGHT + WEIGHT_PER_ROLL * roll;
    fit_up(viewpoints, prior, weight, up);
    double least =
        cost_of(viewpoints, up, prior, weight) + AXIS_TOLERANCE + TOLERANCE_PER_ROLL * roll;
    for (int i = 0; i < 3; i++) {
        double axis[3] = {0};
        axis[i] = copysign(1, prior[i]);
        double cost = cost_of(viewpoints, axis, prior, weight);
        if (cost < least) {
            least = cost;
            memcpy(up, axis, sizeof axis);
        }
    }
}

Transform viewpoints_level_from_output(const Viewpoints *viewpoints)
{
    Transform result = {0};
    double *right = result.m[0], *up = result.m[1], *back = result.m[2];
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
        result.m[i][3] = -vector_dot(result.m[i], viewpoints->eye) / viewpoints->count;
    return result;
}

Transform viewpoints_y_up_from_output(const Viewpoints *viewpoints)
{
    double up[3];
    find_up(viewpoints, up);
    return transform_y_up(up);
}
