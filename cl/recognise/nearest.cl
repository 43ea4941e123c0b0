/* Matches two key frames' features by comparing each with each. */

#include "recognise/layout.h"

#pragma OPENCL FP_CONTRACT ON

enum { ROWS = LANES > 1 ? NEAREST_CPU_ROWS : 1 };

/* The two greatest products that each lane has seen. They are whole numbers, and exact. */
typedef struct {
    Floats first, second;
    Ints feature;
} Best;

INLINE Nearest nearest_of(Best best)
{
    float firsts[LANES], seconds[LANES], second = 0.0f;
    int features[LANES], top = 0;
    STORE(best.first, firsts);
    STORE(best.second, seconds);
    STORE(best.feature, features);
    for (int lane = 1; lane < LANES; lane++)
        top = firsts[lane] > firsts[top] ? lane : top;
    for (int lane = 0; lane < LANES; lane++) {
        float other = lane == top ? seconds[lane] : firsts[lane];
        second = other > second ? other : second;
    }
    const float scale = 2.0f / (DESCRIPTOR_LENGTH * DESCRIPTOR_LENGTH);
    return (Nearest){features[top], 2.0f - scale * firsts[top], 2.0f - scale * second};
}

/* The grid has a row for each pair. Only features of the same size in metres are compared. */
kernel __attribute__((reqd_work_group_size(LANES > 1 ? 1 : PIXEL_GROUP_SIZE, 1, 1))) void
findNearest(global const Features *restrict all, global const KeyPair *restrict pairs,
            int first_pair, global Nearest *restrict nearest)
{
    KeyPair pair = pairs[first_pair + get_global_id(1)];
    global const Features *model = all + pair.model, *frame = all + pair.frame;
    int first = get_global_id(0) * ROWS;
    if (first >= model->count)
        return;
    float own[DESCRIPTOR_SIZE][ROWS];
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        for (int row = 0; row < ROWS; row++)
            own[i][row] = model->descriptors[i][first + row];
    Best best[ROWS];
    for (int row = 0; row < ROWS; row++) {
        best[row].first = best[row].second = 0.0f;
        best[row].feature = 0;
    }
    for (int start = 0; start < frame->count; start += LANES) {
        Floats products[ROWS];
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            products[row] = 0.0f;
        for (int i = 0; i < DESCRIPTOR_SIZE; i++) {
            Floats other = FLOATS(LOAD(frame->descriptors[i] + start));
#pragma unroll
            for (int row = 0; row < ROWS; row++)
                products[row] += own[i][row] * other;
        }
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            Floats product =
                LOAD(frame->sizes + start) == model->sizes[first + row] ? products[row] : 0.0f;
            best[row].second = greater(best[row].second, lesser(best[row].first, product));
            best[row].feature =
                product > best[row].first ? start + LOAD(lane_numbers) : best[row].feature;
            best[row].first = greater(best[row].first, product);
        }
    }
    for (int row = 0; row < ROWS; row++)
        nearest[get_global_id(1) * FEATURES_MAX + first + row] = nearest_of(best[row]);
}

#pragma OPENCL FP_CONTRACT OFF
