/*
 * Finds a motion between two views from their shapes alone, by random sample matching (Winkelbach,
 * Molkenstruck and Wahl 2006, "Low-cost laser range scanner and fast surface registration
 * approach"). Two surfels of one view, and two of the other that stand alike to each other, give a
 * motion. It scores for each surfel that it lays on the other view's surface, and loses more for
 * each that it puts where the other view saw through.
 */

#include "recognise/layout.h"
#include "track/views.cl"

#pragma OPENCL FP_CONTRACT ON

enum { TRIALS = 48 };
/* Two normals fix a rotation only if their cosine is below this. */
#define COSINE_MAX 0.85f
/* A sampled motion is rough, so depths may differ by this share and still agree. */
#define ROUGH_FRACTION 0.04f
#define VIOLATION_COST 4.0f
/* The shell fits in many ways, so its surfels score less. */
#define SHELL_SCORE 0.3f

INLINE int draw(uint *state, int bound)
{
    *state = *state * 747796405U + 2891336453U;
    uint bits = (*state >> 16 ^ *state) * 0x45D9F3BU;
    return (bits >> 16) * bound >> 16;
}

INLINE float3 vector_at(global const float (*rows)[OUTLINE_SIZE], int i)
{
    return (float3)(rows[0][i], rows[1][i], rows[2][i]);
}

INLINE Vectors vectors_at(global const float (*rows)[OUTLINE_SIZE], int i)
{
    return (Vectors){LOAD(rows[0] + i), LOAD(rows[1] + i), LOAD(rows[2] + i)};
}

/* How other surfels stand to one. No motion changes it. Lengths are in units of `depth`. */
typedef struct {
    Floats cosine, above_own, above_other, aside;
} Stance;

INLINE Stance stance_of(float3 place, float3 n, Vectors places, Vectors m, float depth)
{
    Vectors d =
        times((Vectors){places.x - place.x, places.y - place.y, places.z - place.z}, 1.0f / depth);
    Vectors across = {n.y * m.z - n.z * m.y, n.z * m.x - n.x * m.z, n.x * m.y - n.y * m.x};
    return (Stance){n.x * m.x + n.y * m.y + n.z * m.z, n.x * d.x + n.y * d.y + n.z * d.z,
                    dots(m, d), dots(across, d)};
}

/* The surfel that stands to `first` most nearly as wanted, or -1 if none is near enough. */
INLINE int find_partner(global const Outline *outline, int first, Stance wanted, float depth)
{
    Floats least = 0.01f;
    Ints found = -1;
    for (int i = 0; i < outline->count; i += LANES) {
        Stance own =
            stance_of(vector_at(outline->places, first), vector_at(outline->normals, first),
                      vectors_at(outline->places, i), vectors_at(outline->normals, i), depth);
        Floats a = 0.5f * (own.cosine - wanted.cosine), b = own.above_own - wanted.above_own;
        Floats c = 2.0f * (own.above_other - wanted.above_other),
               d = 0.5f * (own.aside - wanted.aside);
        Floats cost = a * a + b * b + c * c + d * d;
        Truths is_better = (cost < least) & (i + LOAD(lane_numbers) < outline->count);
        found = is_better ? i + LOAD(lane_numbers) : found;
        least = is_better ? cost : least;
    }
    float costs[LANES];
    int surfels[LANES], best = 0;
    STORE(least, costs);
    STORE(found, surfels);
    for (int lane = 1; lane < LANES; lane++)
        best = costs[lane] < costs[best] ? lane : best;
    return surfels[best];
}

/* Axes that two surfels' normals span. */
INLINE void find_axes(global const Outline *outline, int first, int second, float3 axes[3])
{
    float3 one = vector_at(outline->normals, first), other = vector_at(outline->normals, second);
    axes[0] = normalize(one + other);
    axes[1] = normalize(one - other);
    axes[2] = cross(axes[0], axes[1]);
}

/* The motion that takes the axes `from` at the place `start` to the axes `to` at `end`. */
INLINE void find_motion(const float3 from[3], float3 start, const float3 to[3], float3 end,
                        float motion[12])
{
    float3 x = to[0].x * from[0] + to[1].x * from[1] + to[2].x * from[2];
    float3 y = to[0].y * from[0] + to[1].y * from[1] + to[2].y * from[2];
    float3 z = to[0].z * from[0] + to[1].z * from[1] + to[2].z * from[2];
    vstore4((float4)(x, end.x - dot(x, start)), 0, motion);
    vstore4((float4)(y, end.y - dot(y, start)), 1, motion);
    vstore4((float4)(z, end.z - dot(z, start)), 2, motion);
}

/* Of the outline's surfels from `first` up to `end`, which are multiples of LANES. */
INLINE float score_of(global const Outline *outline, int first, int end, const float motion[12],
                      global const float *views, Level level)
{
    Floats score = 0.0f;
    for (int i = first; i < end && i < outline->count; i += LANES) {
        Vectors p = transformed(motion, vectors_at(outline->places, i), 1.0f);
        Vectors n = transformed(motion, vectors_at(outline->normals, i), 0.0f);
        Projection to = project(p, views, level);
        Vectors seen = normal_from(to.is_matched ? to.seen.value : 1.0f, to.seen.by_x, to.seen.by_y,
                                   p.x * to.inverse, p.y * to.inverse);
        Ints surfels = i + LOAD(lane_numbers);
        Floats worth = surfels < outline->clutter_count ? (Floats)1.0f : SHELL_SCORE;
        Floats miss = to.behind * (1.0f / ROUGH_FRACTION);
        Floats own = ((miss * miss < 1.0f) & (dots(n, seen) > 0.7f))
                         ? worth * (1.0f - 0.5f * miss * miss)
                         : 0.0f;
        own = miss > 2.0f ? -VIOLATION_COST : own;
        score += (to.is_matched & (surfels < outline->count)) ? own : 0.0f;
    }
    return sum_of_lanes(score);
}

/* The grid has a row of SHAPE_SEARCHES for each pair. Each gives the best of its trials. */
kernel PER_PIXEL void matchShapes(global const Shape *shapes, global const float *views,
                                  global const KeyPair *pairs, global ShapeFit *fits)
{
    enum { GLANCE = 32 }; /* a motion that these first surfels speak against gets no more time */
    if (get_global_id(0) >= SHAPE_SEARCHES)
        return;
    KeyPair pair = pairs[get_global_id(1)];
    global const Shape *model = shapes + pair.model, *frame = shapes + pair.frame;
    global const Outline *own = &model->outline, *other = &frame->outline;
    uint random = get_global_id(0) * 0x9E3779B9U;
    ShapeFit best = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        int first = draw(&random, own->clutter_count), second = draw(&random, own->count);
        float3 place = vector_at(own->places, first), normal = vector_at(own->normals, first);
        for (int i = 0; i < 4 && fabs(dot(normal, vector_at(own->normals, second))) > COSINE_MAX;
             i++)
            second = draw(&random, own->count);
        float3 p = vector_at(own->places, second), n = vector_at(own->normals, second);
        Stance wanted = stance_of(place, normal, (Vectors){(Floats)p.x, (Floats)p.y, (Floats)p.z},
                                  (Vectors){(Floats)n.x, (Floats)n.y, (Floats)n.z}, model->depth);
        int match = draw(&random, other->clutter_count);
        int partner = fabs(dot(normal, n)) > COSINE_MAX
                          ? -1
                          : find_partner(other, match, wanted, model->depth);
        if (partner < 0)
            continue;
        float3 from[3], to[3], end = vector_at(other->places, match);
        find_axes(own, first, second, from);
        find_axes(other, match, partner, to);
        ShapeFit fit;
        find_motion(from, place, to, end, fit.frame_from_model);
        fit.score = score_of(own, 0, GLANCE, fit.frame_from_model, views, frame->view);
        if (fit.score < 2.0f)
            continue;
        float model_from_frame[12];
        find_motion(to, end, from, place, model_from_frame);
        fit.score += score_of(own, GLANCE, OUTLINE_SIZE, fit.frame_from_model, views, frame->view) +
                     score_of(other, 0, OUTLINE_SIZE, model_from_frame, views, model->view);
        if (fit.score > best.score)
            best = fit;
    }
    fits[get_global_id(1) * SHAPE_SEARCHES + get_global_id(0)] = best;
}

#pragma OPENCL FP_CONTRACT OFF
