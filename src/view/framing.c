#include "view/framing.h"

#include <stdlib.h>

#include "base/vector.h"

/* The view is fitted to this many points: chosen to be quick to sort, yet leave 20 in each tail. */
enum { PROBES_MAX = 10000 };
/*
 * At each end of an axis, 1 point in TAIL_ONE_IN is always left out of the fit, and up to 1 in
 * OUTLIER_ONE_IN if they lie far out. TAIL_ONE_IN must be the larger.
 */
enum { TAIL_ONE_IN = 500, OUTLIER_ONE_IN = 10 };

/* The rest is chosen by eye. A step aside from the cameras shows depth, and few holes. */
#define DEGREE (M_PI / 180)
#define STEP_LEFT (10 * DEGREE)
#define STEP_UP (6 * DEGREE)
/* Cameras that looked all ways share no view, so the eye rises toward this, and looks in. */
#define OVERVIEW_ELEVATION (45 * DEGREE)
#define OVERVIEW_DISAGREEMENT 0.4
/* The eye backs off, in steps, until x / z and y / z span no more than this. */
#define SLOPE_SPAN_MAX 1.3
#define BACK_OFF 1.1
enum { BACK_OFF_STEPS_MAX = 200 };
#define MARGIN 0.03
#define NEAREST_SHARE 0.05
/* With fewer points than this facing the eye, it is behind the scene, whose backs are then drawn.
 */
#define FRONT_SHARE_MIN 0.2
/* A stray point's disc is at most so many times the median disc. */
#define RADIUS_MAX_MEDIANS 2.5

typedef struct {
    size_t count;
    Splat points[PROBES_MAX];
    float values[PROBES_MAX];
} Probes;

typedef struct {
    double least, median, most;
} Span;

static int compare_floats(const void *first, const void *second)
{
    float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

/* Of the probes' values, without outliers. */
static Span find_span(Probes *probes)
{
    float *values = probes->values;
    size_t count = probes->count, first = count / TAIL_ONE_IN, last = count - 1 - first;
    qsort(values, count, sizeof *values, compare_floats);
    float low = values[count / OUTLIER_ONE_IN], high = values[count - 1 - count / OUTLIER_ONE_IN],
          bulk = high - low;
    while (values[first] < low - bulk)
        first++;
    while (values[last] > high + bulk)
        last--;
    return (Span){values[first], values[count / 2], values[last]};
}

static Span span_along(Probes *probes, int axis)
{
    for (size_t i = 0; i < probes->count; i++)
        probes->values[i] = probes->points[i].position[axis];
    return find_span(probes);
}

static double depth_of(const Splat *point, double distance)
{
    return fmax(point->position[2] + distance, NEAREST_SHARE * distance);
}

/* Of x / z or y / z, from an eye that lies `distance` before the origin. */
static Span span_of_slopes(Probes *probes, int axis, double distance)
{
    for (size_t i = 0; i < probes->count; i++)
        probes->values[i] =
            (float)(probes->points[i].position[axis] / depth_of(&probes->points[i], distance));
    return find_span(probes);
}

/* To x right, y down and z forward, with the cameras' mean place at the origin. */
static Transform turn_to_eye(const Viewpoints *viewpoints, const PreviewChoices *choices)
{
    Transform level = viewpoints_level(viewpoints);
    double agreement = vector_length(viewpoints->back) / viewpoints->count;
    double sine = vector_dot(level.m[1], viewpoints->back) / viewpoints->count;
    double elevation = asin(fmax(fmin(sine, 1), -1)) + STEP_UP;
    elevation +=
        fmax(OVERVIEW_ELEVATION - elevation, 0) * fmin((1 - agreement) / OVERVIEW_DISAGREEMENT, 1);
    double yaw = choices->yaw * DEGREE - STEP_LEFT, pitch = elevation + choices->pitch * DEGREE;
    Transform pan = {{{cos(yaw), 0, -sin(yaw), 0}, {0, 1, 0, 0}, {sin(yaw), 0, cos(yaw), 0}}};
    Transform tilt = {
        {{1, 0, 0, 0}, {0, -cos(pitch), sin(pitch), 0}, {0, -sin(pitch), -cos(pitch), 0}}};
    Transform panned = transform_compose(&pan, &level);
    return transform_compose(&tilt, &panned);
}

/* Moves the origin to the probes' middle, and returns how far that is. */
static double centre(Probes *probes, Transform *to_eye)
{
    double middle[3];
    for (int axis = 0; axis < 3; axis++) {
        middle[axis] = span_along(probes, axis).median;
        to_eye->m[axis][3] -= middle[axis];
        for (size_t i = 0; i < probes->count; i++)
            probes->points[i].position[axis] -= (float)middle[axis];
    }
    return vector_length(middle);
}

/* Sets the focal length and the principal point. Returns the eye's distance, `distance` or more. */
static double fit_lens(PreviewParams *view, Probes *probes, double distance)
{
    double nearest = span_along(probes, 2).least;
    distance = fmax(fmax(distance, -nearest / (1 - 2 * NEAREST_SHARE)), 1e-9);
    Span x, y;
    for (int step = 0;; step++, distance *= BACK_OFF) {
        x = span_of_slopes(probes, 0, distance);
        y = span_of_slopes(probes, 1, distance);
        if (fmax(x.most - x.least, y.most - y.least) <= SLOPE_SPAN_MAX ||
            step == BACK_OFF_STEPS_MAX)
            break;
    }
    double per_sample = fmax((x.most - x.least) / view->width, (y.most - y.least) / view->height);
    view->focal = (float)((1 - 2 * MARGIN) / (per_sample > 0 ? per_sample : 1.0 / view->width));
    view->cx = (float)((view->width - 1 - (x.least + x.most) * view->focal) / 2);
    view->cy = (float)((view->height - 1 - (y.least + y.most) * view->focal) / 2);
    return distance;
}

static void choose_what_shows(PreviewParams *view, Probes *probes, double distance)
{
    double fronts = 0;
    for (size_t i = 0; i < probes->count; i++) {
        const Splat *point = &probes->points[i];
        const float *p = point->position, *n = point->normal;
        fronts += p[0] * n[0] + p[1] * n[1] + (p[2] + distance) * n[2] < 0;
        probes->values[i] = (float)(point->radius * view->focal / depth_of(point, distance));
    }
    view->nearest = (float)(NEAREST_SHARE * distance);
    view->radius_max = (float)(RADIUS_MAX_MEDIANS * find_span(probes).median);
    view->shows_backs = fronts < FRONT_SHARE_MIN * (double)probes->count;
}

bool framing_choose(PreviewParams *view, const PreviewSample *sample, const Viewpoints *viewpoints,
                    const PreviewChoices *choices, Error *error)
{
    Probes *probes = malloc(sizeof *probes);
    if (!probes)
        return fail_memory(error);
    Transform to_eye = turn_to_eye(viewpoints, choices);
    probes->count = sample->count < PROBES_MAX ? sample->count : PROBES_MAX;
    for (size_t i = 0; i < probes->count; i++) {
        Splat *probe = &probes->points[i];
        *probe = sample->points[i * sample->count / probes->count];
        transform_apply(&to_eye, probe->position, 1, probe->position);
        transform_apply(&to_eye, probe->normal, 0, probe->normal);
    }
    double distance = fit_lens(view, probes, centre(probes, &to_eye));
    choose_what_shows(view, probes, distance);
    to_eye.m[2][3] += distance;
    transform_to_floats(&to_eye, view->to_eye);
    free(probes);
    return true;
}
