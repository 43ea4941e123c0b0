/*
 * Our own heuristic. The eye looks along the cameras' mean direction at the points' median, and
 * backs off until the scene fits a normal lens. Outliers are trimmed where that pays in zoom.
 */
#include "view/framing.h"

#include <stdlib.h>

#include "base/vector.h"
#include "view/plan_grid.h"

/* The view is fitted to this many points, which are quick to sort. */
enum { PROBES_MAX = 20000 };
/*
 * Up to 1 point in TAIL_ONE_IN at each end of an axis may fall outside the picture. 1% of them do
 * if that narrows the view by TAIL_COST percent of the span between the tails. A fused mesh has
 * lost its specks already, and a plan is to show all, so only distant points are outliers there.
 */
enum { TAIL_ONE_IN = 10, TAIL_COST = 16, FUSED_TAIL_COST = 100 };

/* The rest is chosen by eye. A step aside from the cameras shows depth, and few holes. */
#define DEGREE (M_PI / 180)
#define STEP_LEFT (7 * DEGREE)
#define STEP_UP (4 * DEGREE)
/* The more the cameras' directions disagree, the nearer the eye rises to this overview angle. */
#define OVERVIEW_ELEVATION (45 * DEGREE)
#define OVERVIEW_DISAGREEMENT 0.4
/* The eye backs off, in steps, until x / z and y / z span no more than this. */
#define SLOPE_SPAN_MAX 1.3
#define BACK_OFF 1.1
enum { BACK_OFF_STEPS_MAX = 200 };
#define MARGIN 0.04
/* A plan's eye is this many times the scene's size away, which only the shading shows. */
#define PLAN_DISTANCE 1.5
#define NEAR_PLANE_FRACTION 0.05
/* If fewer points than this face the eye, it is behind the scene, and backs are drawn too. */
#define FRONT_FRACTION_MIN 0.2
/* An outlier's disc is at most this many times the median disc. */
#define RADIUS_MAX_MEDIANS 2.5

typedef struct {
    size_t count;
    double tail_cost;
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

/* How many of the sorted values, from `end` on in steps of 1 or -1, are outliers. */
static ptrdiff_t count_outliers(const float *end, ptrdiff_t step, ptrdiff_t count, double cost)
{
    ptrdiff_t outliers = 0;
    double best = 0;
    for (ptrdiff_t i = 1; i <= count / TAIL_ONE_IN; i++) {
        double gain = fabs((double)end[i * step] - *end) - cost * (double)i / (double)count;
        if (gain > best) {
            best = gain;
            outliers = i;
        }
    }
    return outliers;
}

/* Sorts the probes' values, and returns their span without outliers. */
static Span find_span(Probes *probes)
{
    ptrdiff_t count = (ptrdiff_t)probes->count;
    const float *first = probes->values, *last = first + count - 1;
    qsort(probes->values, probes->count, sizeof *first, compare_floats);
    double bulk = (double)last[-(count / TAIL_ONE_IN)] - first[count / TAIL_ONE_IN];
    double cost = probes->tail_cost * bulk;
    return (Span){first[count_outliers(first, 1, count, cost)], first[count / 2],
                  last[-count_outliers(last, -1, count, cost)]};
}

static Span span_along(Probes *probes, int axis)
{
    for (size_t i = 0; i < probes->count; i++)
        probes->values[i] = probes->points[i].position[axis];
    return find_span(probes);
}

static double depth_of(const Splat *point, double distance)
{
    return fmax(point->position[2] + distance, NEAR_PLANE_FRACTION * distance);
}

/* The span of x / z or y / z, from an eye that lies `distance` before the origin. */
static Span span_of_slopes(Probes *probes, int axis, double distance)
{
    for (size_t i = 0; i < probes->count; i++)
        probes->values[i] =
            (float)(probes->points[i].position[axis] / depth_of(&probes->points[i], distance));
    return find_span(probes);
}

Transform framing_eye_from_output(const Viewpoints *viewpoints, double right, double up)
{
    Transform level_from_output = viewpoints_level_from_output(viewpoints);
    double agreement = vector_length(viewpoints->back) / viewpoints->count;
    double sine = vector_dot(level_from_output.m[1], viewpoints->back) / viewpoints->count;
    double elevation = asin(fmax(fmin(sine, 1), -1)) + STEP_UP;
    elevation +=
        fmax(OVERVIEW_ELEVATION - elevation, 0) * fmin((1 - agreement) / OVERVIEW_DISAGREEMENT, 1);
    double yaw = right * DEGREE - STEP_LEFT, pitch = elevation + up * DEGREE;
    Transform panned_from_level = {
        {{cos(yaw), 0, -sin(yaw), 0}, {0, 1, 0, 0}, {sin(yaw), 0, cos(yaw), 0}}};
    Transform eye_from_panned = {
        {{1, 0, 0, 0}, {0, -cos(pitch), sin(pitch), 0}, {0, -sin(pitch), -cos(pitch), 0}}};
    Transform panned_from_output = transform_compose(&panned_from_level, &level_from_output);
    return transform_compose(&eye_from_panned, &panned_from_output);
}

Transform framing_plan_from_output(const Viewpoints *viewpoints)
{
    const Transform eye_from_y_up = {{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}};
    Transform y_up_from_output = viewpoints_y_up_from_output(viewpoints);
    return transform_compose(&eye_from_y_up, &y_up_from_output);
}

/* Moves the origin to the probes' middle, and returns how far that is. */
static double centre(Probes *probes, double middle[3])
{
    for (int axis = 0; axis < 3; axis++) {
        middle[axis] = span_along(probes, axis).median;
        for (size_t i = 0; i < probes->count; i++)
            probes->points[i].position[axis] -= (float)middle[axis];
    }
    return vector_length(middle);
}

/* Sets the focal length and the principal point. Returns the eye's distance, `distance` or more. */
static double fit_lens(PreviewParams *view, Probes *probes, double distance)
{
    double nearest = span_along(probes, 2).least;
    distance = fmax(fmax(distance, -nearest / (1 - 2 * NEAR_PLANE_FRACTION)), 1e-9);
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

/* As fit_lens, for an orthographic view that leaves room for the grid's numbers. */
static double fit_plan(PreviewParams *view, Probes *probes)
{
    Span x = span_along(probes, 0), y = span_along(probes, 1), z = span_along(probes, 2);
    double left = plan_grid_left(view) * view->samples_per_side, width = view->width - left;
    double height = view->height - plan_grid_bottom(view) * view->samples_per_side;
    double per_sample = fmax((x.most - x.least) / width, (y.most - y.least) / height);
    double scale = (1 - 2 * MARGIN) / (per_sample > 0 ? per_sample : 1 / width);
    double distance = PLAN_DISTANCE * fmax(width / scale, z.most - z.least);
    view->plan_depth = (float)distance;
    view->focal = (float)(scale * distance);
    view->cx = (float)(left + (width - 1 - (x.least + x.most) * scale) / 2);
    view->cy = (float)((height - 1 - (y.least + y.most) * scale) / 2);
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
    view->nearest = (float)(NEAR_PLANE_FRACTION * distance);
    view->radius_max = (float)(RADIUS_MAX_MEDIANS * find_span(probes).median);
    /* In a plan they would be the ceiling. */
    view->shows_backs =
        view->plan_depth == 0 && fronts < FRONT_FRACTION_MIN * (double)probes->count;
}

bool framing_fit(PreviewParams *view, const PreviewSample *sample, bool is_fused, bool is_plan,
                 Error *error)
{
    Probes *probes = malloc(sizeof *probes);
    if (!probes)
        return fail_memory(error);
    probes->tail_cost = is_fused || is_plan ? FUSED_TAIL_COST : TAIL_COST;
    probes->count = sample->count < PROBES_MAX ? sample->count : PROBES_MAX;
    for (size_t i = 0; i < probes->count; i++)
        probes->points[i] = sample->points[i * sample->count / probes->count];
    double middle[3], distance = centre(probes, middle);
    distance = is_plan ? fit_plan(view, probes) : fit_lens(view, probes, distance);
    choose_what_shows(view, probes, distance);
    for (int axis = 0; axis < 3; axis++)
        view->eye[axis] = (float)(middle[axis] - (axis == 2 ? distance : 0));
    free(probes);
    return true;
}
