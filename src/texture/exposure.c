/*
 * Gain compensation (Brown and Lowe, "Automatic Panoramic Image Stitching", IJCV 2007), for each
 * channel, in logarithms and robust. What is left of the differences is vignetting and sheen, which
 * a smooth grid of gains over each photo takes up (Uyttendaele et al., CVPR 2001). That levels the
 * seams wherever they fall.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "texture/survey.h"

enum { ROUNDS = 3, SWEEPS = 200, GRID_ROUNDS = 4, GRID_SWEEPS = 12 };
/* Is added before the logarithm, so that noise in the shadows does not count as a ratio. */
#define BLACK 0.03F
/* Of a logarithm: larger differences are mostly glare, or things that the mesh lacks. */
#define RESIDUAL_SCALE 0.1F
/* How firmly a photo keeps its own exposure, as a share of its ties to the others. Without it, a
 * walk from a dark corner to a window would burn out one end. */
#define OWN_SHARE 0.003
/* In sites: how firmly a node of a grid is tied to each neighbour, and to its photo's one gain. */
#define NEIGHBOUR_WEIGHT 2.0F
#define FLAT_WEIGHT 0.15F

typedef struct {
    float weight, sums[3];
} Tally;

typedef struct {
    float logs[SITE_OBSERVATIONS][3];
} SiteLogs;

typedef struct {
    const Survey *survey;
    SiteLogs *sites;
    double gains[PHOTOS_MAX][3];            /* logarithms, as are the nodes */
    float nodes[PHOTOS_MAX][GRID_NODES][3]; /* beyond their photo's gain */
    Tally pairs[PHOTOS_MAX][PHOTOS_MAX], at_nodes[PHOTOS_MAX][GRID_NODES];
} Solver;

static void tally_add(Tally *tally, float weight, const float values[3])
{
    tally->weight += weight;
    for (int c = 0; c < 3; c++)
        tally->sums[c] += weight * values[c];
}

static float cauchy_weight(const float off[3], float scale)
{
    return 1 / (1 + (off[0] * off[0] + off[1] * off[1] + off[2] * off[2]) / (3 * scale * scale));
}

static void compare_pairs(Solver *solver, size_t site, float scale)
{
    const Observation *seen = solver->survey->observations[site];
    const unsigned char *photos = solver->survey->sites[site].photos;
    for (int a = 0; a < SITE_OBSERVATIONS; a++) {
        for (int b = 0; b < a && seen[a].weight > 0; b++) {
            if (seen[b].weight == 0)
                continue;
            float gap[3], back[3], off[3];
            for (int c = 0; c < 3; c++) {
                gap[c] = solver->sites[site].logs[b][c] - solver->sites[site].logs[a][c];
                back[c] = -gap[c];
                off[c] =
                    gap[c] + (float)(solver->gains[photos[b]][c] - solver->gains[photos[a]][c]);
            }
            float weight = seen[a].weight * seen[b].weight * cauchy_weight(off, scale);
            tally_add(&solver->pairs[photos[a]][photos[b]], weight, gap);
            tally_add(&solver->pairs[photos[b]][photos[a]], weight, back);
        }
    }
}

/* One Gauss-Seidel sweep. The mean gain is then made 1, so the model is as bright as the photos. */
static void sweep_gains(Solver *solver)
{
    int count = solver->survey->sheet->count;
    double mean[3] = {0}, all = 1e-9;
    for (int a = 0; a < count; a++) {
        double sums[3] = {0}, weight = 1e-9;
        for (int b = 0; b < count; b++) {
            const Tally *pair = &solver->pairs[a][b];
            weight += pair->weight;
            for (int c = 0; c < 3 && pair->weight > 0; c++)
                sums[c] += pair->sums[c] + pair->weight * solver->gains[b][c];
        }
        all += weight;
        for (int c = 0; c < 3; c++) {
            solver->gains[a][c] = sums[c] / (weight * (1 + OWN_SHARE));
            mean[c] += weight * solver->gains[a][c];
        }
    }
    for (int i = 0; i < 3 * count; i++)
        solver->gains[i / 3][i % 3] -= mean[i % 3] / all;
}

/* Tallies, at the nearest node of each photo's grid, the gain that would bring it to the mean. */
static void compare_with_mean(Solver *solver, size_t site)
{
    const Observation *seen = solver->survey->observations[site];
    const unsigned char *photos = solver->survey->sites[site].photos;
    float levelled[SITE_OBSERVATIONS][3];
    Tally all = {0};
    for (int k = 0; k < SITE_OBSERVATIONS; k++) {
        if (seen[k].weight == 0)
            continue;
        for (int c = 0; c < 3; c++)
            levelled[k][c] = solver->sites[site].logs[k][c] + (float)solver->gains[photos[k]][c] +
                             solver->nodes[photos[k]][seen[k].node][c];
        tally_add(&all, seen[k].weight * seen[k].weight, levelled[k]);
    }
    for (int k = 0; k < SITE_OBSERVATIONS; k++) {
        if (seen[k].weight == 0)
            continue;
        float off[3], wanted[3];
        for (int c = 0; c < 3; c++) {
            off[c] = all.sums[c] / all.weight - levelled[k][c];
            wanted[c] = solver->nodes[photos[k]][seen[k].node][c] + off[c];
        }
        tally_add(&solver->at_nodes[photos[k]][seen[k].node],
                  seen[k].weight * cauchy_weight(off, RESIDUAL_SCALE), wanted);
    }
}

static void sweep_grid(float nodes[GRID_NODES][3], const Tally *tallies)
{
    for (int node = 0; node < GRID_NODES; node++) {
        Tally tally = tallies[node];
        int neighbours[4];
        for (int i = grid_neighbours(node, neighbours) - 1; i >= 0; i--)
            tally_add(&tally, NEIGHBOUR_WEIGHT, nodes[neighbours[i]]);
        for (int c = 0; c < 3; c++)
            nodes[node][c] = tally.sums[c] / (tally.weight + FLAT_WEIGHT);
    }
}

static void solve(Solver *solver)
{
    const Survey *survey = solver->survey;
    for (size_t i = 0; i < (size_t)survey->count * SITE_OBSERVATIONS; i++) {
        size_t site = i / SITE_OBSERVATIONS, rank = i % SITE_OBSERVATIONS;
        for (int c = 0; c < 3; c++)
            solver->sites[site].logs[rank][c] =
                logf(survey->observations[site][rank].color[c] + BLACK);
    }
    for (int round = ROUNDS - 1; round >= 0; round--) {
        memset(solver->pairs, 0, sizeof solver->pairs);
        for (size_t site = 0; site < survey->count; site++)
            compare_pairs(solver, site, RESIDUAL_SCALE * (float)(1 << 2 * round));
        for (int sweep = 0; sweep < SWEEPS; sweep++)
            sweep_gains(solver);
    }
    for (int round = 0; round < GRID_ROUNDS; round++) {
        memset(solver->at_nodes, 0, sizeof solver->at_nodes);
        for (size_t site = 0; site < survey->count; site++)
            compare_with_mean(solver, site);
        for (int i = 0; i < GRID_SWEEPS * survey->sheet->count; i++)
            sweep_grid(solver->nodes[i / GRID_SWEEPS], solver->at_nodes[i / GRID_SWEEPS]);
    }
}

bool exposure_estimate(Survey *survey, Error *error)
{
    Sheet *sheet = survey->sheet;
    Solver *solver = calloc(1, sizeof *solver);
    SiteLogs *sites = calloc(survey->count, sizeof *sites);
    sheet_reset_gains(sheet);
    bool ok =
        ((solver && sites) || fail_memory(error)) && survey_observe(survey, sheet->coarsest, error);
    if (ok) {
        solver->survey = survey;
        solver->sites = sites;
        solve(solver);
    }
    for (int photo = 0; ok && photo < sheet->count; photo++)
        for (int i = 0; i < 3 * GRID_NODES; i++)
            sheet->grids[photo].nodes[i / 3].gain[i % 3] =
                expf((float)solver->gains[photo][i % 3] + solver->nodes[photo][i / 3][i % 3]);
    free(solver);
    free(sites);
    return ok;
}
