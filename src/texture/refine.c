/*
 * Colour map optimisation (Zhou and Koltun, SIGGRAPH 2014), rigid and coarse to fine. Each site's
 * brightness is the mean over its photos, and each photo takes a Gauss-Newton step toward that.
 */
#include <stdlib.h>

#include "base/symmetric.h"
#include "texture/survey.h"
#include "track/motion.h"

enum { STEPS_PER_LEVEL = 4 };
/* Of full brightness. Larger differences are mostly glare, or things that the mesh lacks. */
#define RESIDUAL_SCALE 0.04F
/* A photo strays this far from its depth's pose, in radians and metres, at the cost of this many
 * residuals of that size. So one that shows nothing but a plain wall stays where it is. */
#define STRAY 0.01
#define STRAY_COST 10
/* The mean moves with the photos, so steps toward it fall short. */
#define OVERSHOOT 1.4

typedef struct {
    float hessian[DOF][DOF], gradient[DOF];
} Equations;

static float brightness_of(const Observation *observation)
{
    return (observation->color[0] + observation->color[1] + observation->color[2]) / 3;
}

static void add_site(Equations *all, const Site *site, const Observation *observations)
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
        for (int i = 0; i < DOF; i++) {
            own->gradient[i] += weight * seen->jacobian[i] * residual;
            for (int k = 0; k < DOF; k++)
                own->hessian[i][k] += weight * seen->jacobian[i] * seen->jacobian[k];
        }
    }
}

static void take_step(PhotoParams *photo, Twist *moved, const Equations *equations)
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
    Transform start, motion = motion_of(moved, 1);
    for (int i = 0; i < 12; i++)
        start.m[i / 4][i % 4] = photo->map_from_world[i];
    Transform refined = transform_compose(&motion, &start);
    transform_to_floats(&refined, photo->camera_from_world);
}

bool poses_refine_by_color(Survey *survey, Error *error)
{
    Sheet *sheet = survey->sheet;
    Twist moved[PHOTOS_MAX] = {0};
    for (int step = STEPS_PER_LEVEL * (sheet->coarsest + 1) - 1; step >= 0; step--) {
        Equations equations[PHOTOS_MAX] = {0};
        if (!survey_observe(survey, step / STEPS_PER_LEVEL, error))
            return false;
        for (size_t i = 0; i < survey->count; i++)
            add_site(equations, &survey->sites[i], survey->observations[i]);
        for (int i = 0; i < sheet->count; i++)
            take_step(&sheet->photos[i], &moved[i], &equations[i]);
    }
    return true;
}
