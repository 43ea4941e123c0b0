/*
 * In an Atlanta world (Schindler and Dellaert, CVPR 2004), most surface is level or plumb. So up is
 * one of the surface's main normals, or lies across two of them. In a room six directions fit
 * alike, and we choose by a cost of our own, in negative log odds: cameras are seldom rolled, a
 * floor has nothing under it, and clutter stands near the floor. A near tie is left undecided.
 */
#include "level/level.h"

#include <stdlib.h>

#include "base/vector.h"
#include "level/planes.h"

enum { NORMALS_MAX = 5, GUESSES_MAX = 2 * (NORMALS_MAX + 2), SEEDS = 96, SHIFT_STEPS = 4 };
/* As a sine: normals within this of each other are one direction. */
#define CONE 0.2
/* Shares of the surface: a floor that has nothing under it, a table, and "nothing". */
#define FLOOR_SHARE_MIN 0.01
#define TABLE_SHARE_MIN 0.04
#define STRAY_SHARE 0.02
/* In tolerances: a small plane that is less far under a large one is a dip in the same ground. */
#define DIP 6
/* A camera that looks down more steeply might as well face a wall, unless it is this near. */
#define STEEP (65 * DEGREE)
#define STEEP_METRES_MAX 1.5
#define STEEP_ROLL_MAX (15 * DEGREE)
/* Roll has a Cauchy distribution of this width. A camera may also be mounted on its side. */
#define USUAL_ROLL (8 * DEGREE)
#define ROLLED_COST 1
#define NO_FLOOR_CHANCE 0.02
/* The best direction must be twice as likely as any other, and for a floor without cameras more. */
#define MARGIN 0.7
/* Two estimates of one up, or known gravity and a level floor's normal, are this near. */
#define SAME_UP (2 * DEGREE)
/* A dataset's y or z is meant as up if it is this near. Any other axis must be as good as ours. */
#define WORLD_TOLERANCE (5 * DEGREE)
#define AXIS_TOLERANCE (0.5 * DEGREE)

/* One hypothesis of what is up. */
typedef struct {
    double up[3];
    double height, share;           /* of the floor or the table; the share is 0 if there is none */
    double fit;                     /* the share of the patches that is level or plumb */
    double clutter, clutter_height; /* see find_clutter */
    bool is_bottom;                 /* nothing lies under the floor */
    bool is_rolled;                 /* it needs the cameras to lie on their side, or upside down */
    double cost;
} Guess;

static double sine_between(const double a[3], const double b[3])
{
    double cosine = vector_dot(a, b);
    return sqrt(fmax(1 - cosine * cosine, 0));
}

static bool is_near_any(const Guess *guesses, int count, const double direction[3])
{
    for (int i = 0; i < count; i++)
        if (sine_between(guesses[i].up, direction) < CONE)
            return true;
    return false;
}

/* A step of mean shift among the normals of either sign. Returns their share. */
static double shift_to_mode(const Patches *patches, double direction[3])
{
    double sum[3] = {0};
    for (const Patch *patch = patches->items; patch < patches_end(patches); patch++) {
        double cosine = vector_dot(patch->normal, direction);
        for (int i = 0; 1 - cosine * cosine < CONE * CONE && i < 3; i++)
            sum[i] += patch->weight * cosine * patch->normal[i];
    }
    double weight = vector_normalize(sum);
    if (weight > 0)
        memcpy(direction, sum, sizeof sum);
    return weight / patches->weight;
}

/* Returns how many directions it has found. Each is followed by its opposite. */
static int list_directions(const Patches *patches, Guess guesses[GUESSES_MAX])
{
    Guess seeds[SEEDS] = {0};
    for (size_t i = 0; patches->count > 0 && i < SEEDS; i++) {
        memcpy(seeds[i].up, patches->items[i * patches->count / SEEDS].normal, sizeof seeds->up);
        for (int step = 0; step < SHIFT_STEPS; step++)
            seeds[i].fit = shift_to_mode(patches, seeds[i].up);
    }
    int count = 0;
    for (; count < 2 * NORMALS_MAX; count += 2) {
        const Guess *best = NULL;
        for (const Guess *seed = seeds; seed < seeds + SEEDS; seed++)
            if (seed->fit > (best ? best->fit : FLOOR_SHARE_MIN) &&
                !is_near_any(guesses, count, seed->up))
                best = seed;
        if (!best)
            break;
        guesses[count] = guesses[count + 1] = *best;
    }
    for (int other = 2, normals = count; other < normals && other <= 4; other += 2) {
        Guess across = {0};
        vector_cross(guesses[0].up, guesses[other].up, across.up);
        if (vector_normalize(across.up) > 0.5 && guesses[other].fit > TABLE_SHARE_MIN &&
            !is_near_any(guesses, count, across.up)) {
            guesses[count] = guesses[count + 1] = across;
            count += 2;
        }
    }
    for (int i = 0; i < 3 * count / 2; i++)
        guesses[i / 3 * 2 + 1].up[i % 3] *= -1;
    return count;
}

/* The share of the surface between two heights. */
static double share_between(const Patches *patches, const double up[3], double least, double most)
{
    double weight = 0;
    for (const Patch *patch = patches->items; patch < patches_end(patches); patch++) {
        double height = vector_dot(patch->position, up);
        weight += height > least && height < most ? patch->weight : 0;
    }
    return weight / patches->weight;
}

/* The top of a round thing is no plane: more surface slopes away just under it. */
static bool is_dome(const Surface *surface, const double up[3], double height, double share)
{
    double weight = 0;
    for (const Patch *patch = surface->patches->items; patch < patches_end(surface->patches);
         patch++) {
        double drop = height - vector_dot(patch->position, up);
        double sine = sine_between(patch->normal, up);
        if (drop > 0 && drop < DIP * surface->tolerance && sine > CONE && sine < M_SQRT1_2)
            weight += patch->weight;
    }
    return weight > share * surface->patches->weight / 2;
}

/* Takes the lowest plane that faces up and is a floor or a table. */
static void find_floor(const Surface *surface, Guess *guess)
{
    Planes planes = planes_find(surface, guess->up);
    guess->share = 0;
    for (int i = 0; i < planes.count; i++) {
        double height = planes.heights[i], share = planes.shares[i];
        bool is_bottom = share_between(surface->patches, guess->up, -INFINITY,
                                       height - 3 * surface->tolerance) < STRAY_SHARE;
        double drop = share < guess->share / 3 ? DIP * surface->tolerance : 0;
        if (share >= (is_bottom ? FLOOR_SHARE_MIN : TABLE_SHARE_MIN) &&
            (guess->share == 0 || height < guess->height - drop) &&
            !is_dome(surface, guess->up, height, share)) {
            guess->height = height;
            guess->share = share;
            guess->is_bottom = is_bottom;
        }
    }
}

static double fit_of(const Patches *patches, const double up[3])
{
    double fit = 0, all = 0;
    for (const Patch *patch = patches->items; patch < patches_end(patches); patch++) {
        double lean = fmin(fabs(vector_dot(patch->normal, up)), sine_between(patch->normal, up));
        fit += patch->weight * biweight(lean, 1.5 * CONE);
        all += patch->weight;
    }
    return fit / all;
}

/* Sets the share of what is no floor, wall or ceiling, and its mean height from 0 to 1. */
static void find_clutter(const Surface *surface, const Guess *guesses, int count, Guess *guess)
{
    double least = INFINITY, most = -INFINITY, sum = 0, weight = 0;
    for (const Patch *patch = surface->patches->items; patch < patches_end(surface->patches);
         patch++) {
        double height = vector_dot(patch->position, guess->up), own = patch->weight;
        for (const Guess *side = guesses; side < guesses + count; side++)
            if (side->share > 0 && side->is_bottom &&
                vector_dot(patch->position, side->up) < side->height + 2 * surface->tolerance)
                own = 0;
        least = fmin(least, height);
        most = fmax(most, height);
        sum += own * height;
        weight += own;
    }
    double prior = STRAY_SHARE * surface->patches->weight; /* that lies halfway up */
    guess->clutter = weight / surface->patches->weight;
    guess->clutter_height =
        most > least ? ((sum - least * weight) / (most - least) + prior / 2) / (weight + prior)
                     : 0.5;
}

/* A camera that looks straight down on something that stands on a table is near, and not rolled. */
static bool is_over_table(const Surface *surface, const Viewpoints *cameras, const Guess *guess)
{
    double metres = vector_dot(cameras->eye, guess->up) / cameras->count - guess->height;
    double standing = share_between(surface->patches, guess->up,
                                    guess->height + 2 * surface->tolerance, INFINITY);
    return guess->share >= TABLE_SHARE_MIN && standing > FLOOR_SHARE_MIN &&
           metres < STEEP_METRES_MAX &&
           vector_dot(cameras->back, guess->up) > cameras->count * sin(STEEP - 10 * DEGREE) &&
           sqrt(viewpoints_roll(cameras, guess->up)) < sin(STEEP_ROLL_MAX);
}

static double cost_of_floor(const Guess *guess, double chance_of_none)
{
    return -log(chance_of_none + guess->share / (guess->is_bottom ? 1 : 2));
}

/* Infinite if the cameras would look down too steeply, or lie on their side. */
static double cost_of_holding(const Viewpoints *cameras, const double up[3])
{
    double upright = vector_dot(cameras->up, up) / cameras->count;
    double roll = viewpoints_roll(cameras, up);
    return upright > cos(STEEP) && upright * upright > roll
               ? 3 * (1 - upright) + 1.5 * log1p(roll / (USUAL_ROLL * USUAL_ROLL))
               : INFINITY;
}

static double largest_of(const double vector[3])
{
    return fmax(fabs(vector[0]), fmax(fabs(vector[1]), fabs(vector[2])));
}

/* Most datasets have y or z up. A tracked world has its first camera's axes, which say nothing. */
static bool is_worlds_up(const Viewpoints *cameras, const double up[3])
{
    return largest_of(cameras->first_back) <= 1 - 1e-9 && fmax(up[1], up[2]) > cos(WORLD_TOLERANCE);
}

static double cost_with_cameras(const Surface *surface, const Viewpoints *cameras, Guess *guess)
{
    double holding = cost_of_holding(cameras, guess->up);
    if (holding == INFINITY && is_over_table(surface, cameras, guess))
        holding = 3 * (1 - vector_dot(cameras->up, guess->up) / cameras->count);
    Viewpoints rolled = *cameras;
    for (int turns = 1; turns < 4 && guess->share > 0; turns++) {
        rolled = viewpoints_rolled(&rolled);
        double own = cost_of_holding(&rolled, guess->up) + ROLLED_COST;
        guess->is_rolled |= own < holding;
        holding = fmin(holding, own);
    }
    /* A bare wall under a ceiling looks like a floor before a wall, so it is a fair rival. */
    double raised = fmax(-vector_dot(cameras->back, guess->up) / cameras->count, 0);
    bool is_excused = guess->clutter < STRAY_SHARE && raised > CONE;
    bool is_stated = guess->share > 0 && !guess->is_rolled && is_worlds_up(cameras, guess->up);
    return holding + 2 * raised + 2 * guess->clutter_height + (is_stated ? 0 : 1) +
           cost_of_floor(guess, is_excused ? 1 : NO_FLOOR_CHANCE) / 2;
}

/* A file's axes are evidence too: most programs have z or y up, and a camera has y down. */
static double cost_without_cameras(const Guess *guess)
{
    const double *up = guess->up;
    double axes = fmax(up[1], up[2]) > cos(WORLD_TOLERANCE) ? 0 : up[1] < -M_SQRT1_2 ? 0.5 : 1;
    return cost_of_floor(guess, NO_FLOOR_CHANCE) + 5 * guess->clutter_height + axes;
}

/*
 * A table passes for a wall under any up that lies in it, and the sides of a round thing on it
 * suggest several. Such an up counts only if a floor, a ceiling or a second wall bears it out.
 * Returns the table under the cameras if there is none of those, or else NULL.
 */
static const Guess *find_lone_table(const Surface *surface, const Viewpoints *cameras,
                                    const Guess *guesses, int count)
{
    const Guess *table = guesses;
    while (table < guesses + count && !is_over_table(surface, cameras, table))
        table++;
    if (table == guesses + count)
        return NULL;
    for (const Guess *other = guesses; other < guesses + count; other++)
        if (other->share > 0 && fabs(vector_dot(other->up, table->up)) < CONE)
            return NULL;
    return table;
}

/* Sets the level's `has_up`, and its doubt if the direction is not certain. */
static void choose_up(const Surface *surface, const Viewpoints *cameras, Guess *best, Level *level)
{
    Guess guesses[GUESSES_MAX];
    int count = list_directions(surface->patches, guesses);
    for (Guess *guess = guesses; guess < guesses + count; guess++) {
        planes_fit_up(surface, guess->up);
        find_floor(surface, guess);
        guess->fit = fit_of(surface->patches, guess->up);
    }
    const Guess *table = cameras->count ? find_lone_table(surface, cameras, guesses, count) : NULL;
    best->cost = INFINITY;
    for (Guess *guess = guesses; guess < guesses + count; guess++) {
        find_clutter(surface, guesses, count, guess);
        guess->cost =
            -4 * log(guess->fit) + (cameras->count ? cost_with_cameras(surface, cameras, guess)
                                                   : cost_without_cameras(guess));
        if (table && sine_between(table->up, guess->up) >= CONE)
            guess->cost = INFINITY;
        if (guess->cost < best->cost)
            *best = *guess;
    }
    double lead = INFINITY;
    for (const Guess *other = guesses; other < guesses + count; other++)
        if (vector_dot(other->up, best->up) < cos(SAME_UP))
            lead = fmin(lead, other->cost - best->cost);
    if (best->cost == INFINITY || (best->share == 0 && best->fit < 0.5))
        level->doubt = "no floor or table shows that can be told from a wall";
    else if (best->is_rolled && (best->share < TABLE_SHARE_MIN || cameras->count < 2))
        level->doubt = "the camera may lie on its side, which leaves the floor in doubt";
    level->has_up = !level->doubt && lead >= MARGIN;
    if (!level->doubt && lead < MARGIN * (cameras->count ? 1 : 1.5))
        level->doubt = "more than one plane could be the floor";
}

/* Ground may slope, so its normal corrects known gravity only by what drift explains. */
static void follow_gravity(const Surface *surface, Guess *guess)
{
    Guess fitted = *guess;
    planes_fit_up(surface, fitted.up);
    find_floor(surface, &fitted);
    if (fitted.share > 0 && vector_dot(fitted.up, guess->up) > cos(SAME_UP))
        *guess = fitted;
    else
        find_floor(surface, guess);
}

bool level_of_patches(const Patches *patches, const Viewpoints *viewpoints, Level *level,
                      Error *error)
{
    Weighted *memory = calloc(patches->count + 1, sizeof *memory);
    if (!memory)
        return fail_memory(error);
    Surface surface = surface_of(patches, memory);
    Guess guess = {0};
    memcpy(guess.up, viewpoints->known_up, sizeof guess.up);
    bool knows_gravity = vector_normalize(guess.up) > 0;
    *level = (Level){.has_up = knows_gravity};
    if (knows_gravity)
        follow_gravity(&surface, &guess);
    else
        choose_up(&surface, viewpoints, &guess, level);
    if (!level->has_up) {
        guess = (Guess){.up = {0, 0, 1}};
        if (viewpoints->count)
            memcpy(guess.up, viewpoints_y_up_from_output(viewpoints).m[1], sizeof guess.up);
    }
    Transform *axes = &level->floor_from_cloud;
    memcpy(axes->m[0], transform_y_up(guess.up).m[0], sizeof guess.up);
    memcpy(axes->m[2], guess.up, sizeof guess.up);
    vector_cross(axes->m[2], axes->m[0], axes->m[1]);
    planes_fit_walls(&surface, axes, knows_gravity || !level->has_up);
    memcpy(guess.up, axes->m[2], sizeof guess.up);
    find_floor(&surface, &guess);
    if (!level->doubt && guess.share == 0)
        level->doubt = "no floor or table shows";
    axes->m[2][3] = level->doubt ? 0 : -guess.height;
    free(memory);
    return true;
}

bool level_of_cloud(const Cloud *cloud, const Viewpoints *viewpoints, Level *level, Error *error)
{
    double eye[3];
    for (int i = 0; i < 3; i++)
        eye[i] = viewpoints->eye[i] / fmax(viewpoints->count, 1);
    Patches patches = {0};
    bool ok = patches_add(&patches, cloud, viewpoints->count ? eye : NULL, PATCHES_POINTS, error) &&
              level_of_patches(&patches, viewpoints, level, error);
    free(patches.items);
    return ok;
}

void level_up(const Level *level, const Viewpoints *viewpoints, double up[3])
{
    const double *found = level->floor_from_cloud.m[2];
    bool is_axis = largest_of(found) > cos(AXIS_TOLERANCE) || is_worlds_up(viewpoints, found);
    for (int i = 0; i < 3; i++)
        up[i] = !level->has_up ? 0 : is_axis ? round(found[i]) + 0.0 : found[i];
}

/* The box of the finite points in the level's axes. Zeros if there are none. */
static void find_box(const Level *level, const Cloud *cloud, double least[3], double most[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const double *row = level->floor_from_cloud.m[axis];
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < cloud->point_count; i++) {
            const uint8_t *p = cloud_position(cloud, i);
            double at = row[0] * float_at(p, 0) + row[1] * float_at(p, 1) + row[2] * float_at(p, 2);
            low = at < low && isfinite(at) ? at : low;
            high = at > high && isfinite(at) ? at : high;
        }
        least[axis] = low <= high ? low + row[3] : 0;
        most[axis] = low <= high ? high + row[3] : 0;
    }
}

void level_measure(const Level *level, const Cloud *cloud, double size[3])
{
    double least[3];
    find_box(level, cloud, least, size);
    for (int axis = 0; axis < 3; axis++)
        size[axis] -= least[axis];
}

/* A camera that looks along the level's y and 30 degrees down, from the length of the box away. */
static Transform overlook(const Level *level, const Cloud *cloud)
{
    double least[3], most[3], middle[3], size[3], c = cos(30 * DEGREE), s = sin(30 * DEGREE);
    find_box(level, cloud, least, most);
    for (int i = 0; i < 3; i++) {
        middle[i] = (least[i] + most[i]) / 2;
        size[i] = most[i] - least[i];
    }
    Transform upright_from_floor = {{{1, 0, 0, 0}, {0, s, c, 0}, {0, -c, s, -vector_length(size)}}};
    for (int i = 0; i < 3; i++)
        upright_from_floor.m[i][3] -= vector_dot(upright_from_floor.m[i], middle);
    return transform_compose(&upright_from_floor, &level->floor_from_cloud);
}

bool level_stand_upright(const Cloud *cloud, Provenance *provenance, Level *level, Error *error)
{
    Viewpoints *viewpoints = &provenance->viewpoints;
    if (!level_of_cloud(cloud, viewpoints, level, error))
        return false;
    if (vector_length(viewpoints->known_up) == 0)
        level_up(level, viewpoints, viewpoints->known_up);
    if (viewpoints->count == 0) {
        Transform upright_from_output = overlook(level, cloud);
        viewpoints_add(viewpoints, &upright_from_output, viewpoints->known_up);
    }
    provenance->upright_from_output = viewpoints_level_from_output(viewpoints);
    return true;
}
