/*
 * Colour map optimisation (Zhou and Koltun, SIGGRAPH 2014), coarse to fine. Each site's brightness
 * is the mean over its photos, and each photo takes a Gauss-Newton step toward that: first by its
 * pose, and then by a warp that makes up for the errors of its lens and of the mesh.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/symmetric.h"
#include "base/vector.h"
#include "texture/survey.h"
#include "track/motion.h"

enum { LEVELS_MAX = 4, STEPS_PER_LEVEL = 3, WARP_SWEEPS = 8 };
/* Of full brightness. Larger differences are mostly glare, or things that the mesh lacks. */
#define RESIDUAL_SCALE 0.04F
/* A photo strays this far from its depth's pose, in radians and metres, at the cost of this many
 * residuals of that size. So one that shows nothing but a plain wall stays where it is. */
#define STRAY 0.01
#define STRAY_COST 10
/* Neighbouring nodes of a warp shift apart by this share of the photo's width at the cost of one
 * such residual. A node is also tied to its own place, this much as firmly. */
#define BEND 0.003F
#define ANCHOR 0.5F
/* The mean moves with the photos, so steps toward it fall short. */
#define OVERSHOOT 1.4

typedef struct {
    float xx, xy, yy, x, y; /* the Hessian and the gradient */
} NodeEquations;

typedef struct {
    float hessian[DOF][DOF], gradient[DOF];
    NodeEquations nodes[GRID_NODES];
} Equations;

static float brightness_of(const Observation *observation)
{
    return (observation->color[0] + observation->color[1] + observation->color[2]) / 3;
}

static void add_site(Equations *all, const Site *site, const Observation *observations, bool warps)
{
    float sum = 0, weights = 0;
    for (const Observation *seen = observations; seen < observations + SITE_OBSERVATIONS; seen++)
        sum += seen->weight * brightness_of(seen), weights += seen->weight;
    for (int rank = 0; rank < SITE_OBSERVATIONS; rank++) {
        const Observation *seen = &observations[rank];
        if (!(seen->weight > 0 && seen->weight < weights))
            continue;
        Equations *own = &all[site->photos[rank]];
        float residual = brightness_of(seen) - sum / weights, scaled = residual / RESIDUAL_SCALE;
        float weight = seen->weight / (1 + scaled * scaled);
        NodeEquations *node = &own->nodes[seen->node];
        float x = weight * seen->slope[0], y = weight * seen->slope[1];
        *node = (NodeEquations){node->xx + x * seen->slope[0], node->xy + x * seen->slope[1],
                                node->yy + y * seen->slope[1], node->x + x * residual,
                                node->y + y * residual};
        for (int i = 0; i < DOF && !warps; i++) {
            own->gradient[i] += weight * seen->jacobian[i] * residual;
            for (int k = 0; k < DOF; k++)
                own->hessian[i][k] += weight * seen->jacobian[i] * seen->jacobian[k];
        }
    }
}

static void take_step(Twist *moved, const Equations *equations)
{
    const double stiffness = STRAY_COST * pow(RESIDUAL_SCALE / STRAY, 2);
    Symmetric hessian;
    for (int i = 0; i < DOF; i++)
        for (int k = 0; k < DOF; k++)
            hessian.m[i][k] = equations->hessian[i][k] + (i == k ? stiffness : 0);
    Spectrum spectrum = spectrum_of(hessian, DOF);
    Twist before = *moved;
    for (int mode = 0; mode < DOF; mode++) {
        double slope = 0;
        for (int i = 0; i < DOF; i++)
            slope +=
                spectrum.vectors[mode][i] * (equations->gradient[i] + stiffness * before.along[i]);
        for (int i = 0; i < DOF; i++)
            moved->along[i] -=
                OVERSHOOT * spectrum.vectors[mode][i] * slope / spectrum.values[mode];
    }
}

static Transform first_pose(const PhotoParams *photo)
{
    Transform camera_from_world;
    for (int i = 0; i < 12; i++)
        camera_from_world.m[i / 4][i % 4] = photo->map_from_world[i];
    return camera_from_world;
}

/*
 * The photos would agree as well if they all slid over the mesh together. But the mesh was fused by
 * their poses, so these are right on average, and we take out the motion that they share.
 */
static void move_photos(Sheet *sheet, Twist *moved)
{
    double turn[3] = {0}, shift[3] = {0}, middle[3] = {0};
    for (int i = 0; i < sheet->count; i++) {
        Transform pose = first_pose(&sheet->photos[i]);
        for (int row = 0; row < 3; row++) {
            middle[row] += sheet->photos[i].eye[row] / (double)sheet->count;
            for (int k = 0; k < 3; k++) {
                turn[k] += pose.m[row][k] * moved[i].along[row] / sheet->count;
                shift[k] += pose.m[row][k] * moved[i].along[3 + row] / sheet->count;
            }
        }
    }
    for (int i = 0; i < sheet->count; i++) {
        PhotoParams *photo = &sheet->photos[i];
        Transform pose = first_pose(photo);
        double arm[3], swing[3];
        for (int k = 0; k < 3; k++)
            arm[k] = photo->eye[k] - middle[k];
        vector_cross(turn, arm, swing);
        for (int row = 0; row < 3; row++) {
            moved[i].along[row] -= vector_dot(pose.m[row], turn);
            moved[i].along[3 + row] -=
                vector_dot(pose.m[row], shift) + vector_dot(pose.m[row], swing);
        }
        Transform motion = motion_of(&moved[i], 1), refined = transform_compose(&motion, &pose);
        transform_to_floats(&refined, photo->camera_from_world);
    }
}

/* One Gauss-Newton step, solved by Gauss-Seidel sweeps. */
static void warp(PhotoGrid *grid, int width, const NodeEquations *equations)
{
    const float stiffness = powf(RESIDUAL_SCALE / (BEND * (float)width), 2);
    const PhotoGrid before = *grid;
    for (int i = 0; i < WARP_SWEEPS * GRID_NODES; i++) {
        int node = i % GRID_NODES, neighbours[4], count = grid_neighbours(node, neighbours);
        const NodeEquations *own = &equations[node];
        const float *start = before.nodes[node].shift;
        float ties = (float)count + ANCHOR, x = -ties * start[0], y = -ties * start[1];
        for (int k = 0; k < count; k++)
            x += grid->nodes[neighbours[k]].shift[0], y += grid->nodes[neighbours[k]].shift[1];
        x = stiffness * x - own->x, y = stiffness * y - own->y;
        float xx = own->xx + ties * stiffness, yy = own->yy + ties * stiffness;
        float determinant = xx * yy - own->xy * own->xy;
        grid->nodes[node].shift[0] = start[0] + (yy * x - own->xy * y) / determinant;
        grid->nodes[node].shift[1] = start[1] + (xx * y - own->xy * x) / determinant;
    }
}

bool photos_align(Survey *survey, Error *error)
{
    Sheet *sheet = survey->sheet;
    size_t count = (size_t)sheet->count;
    int steps = STEPS_PER_LEVEL * MIN(sheet->coarsest + 1, LEVELS_MAX);
    Twist moved[PHOTOS_MAX] = {0};
    Equations *equations = calloc(count, sizeof *equations);
    if (!equations)
        return fail_memory(error);
    int step = 0;
    for (; step < 2 * steps &&
           survey_observe(survey, sheet->coarsest - step % steps / STEPS_PER_LEVEL, error);
         step++) {
        bool warps = step >= steps;
        memset(equations, 0, count * sizeof *equations);
        for (size_t i = 0; i < survey->count; i++)
            add_site(equations, &survey->sites[i], survey->observations[i], warps);
        for (size_t i = 0; i < count; i++)
            if (warps)
                warp(&sheet->grids[i], sheet->photos[i].width, equations[i].nodes);
            else
                take_step(&moved[i], &equations[i]);
        if (!warps)
            move_photos(sheet, moved);
    }
    free(equations);
    return step == 2 * steps;
}
