/*
 * What the CPU's and the GPU's kernels for the voxel grid have in common. Its program starts with
 * an input of points (see pack/cell.cl). makePartials turns points into partial sums, and touches
 * nothing that other frames use. addPartials adds those to the voxels. All sums are integers, so
 * their order does not matter.
 */
#pragma once

#include "scene/fixed_point.cl"
#include "scene/table.cl"

/*
 * A partial sum holds up to PARTIAL_POINTS_MAX points of one cell, so that places and normals fit
 * in 32 bits and colours in 16. One byte counts the points, and the next the uncoloured ones. Its
 * first four words are a key for insert.cl.
 */
enum {
    PARTIAL_CELL = 0,
    PARTIAL_COUNT_RED = 3,
    PARTIAL_PLACE,
    PARTIAL_GREEN_BLUE = 7,
    PARTIAL_NORMAL
};
#define PARTIAL_SIZE PARTIAL_WORDS(NORMAL_TYPE)
#define PARTIAL_POINTS_MAX 255

INLINE ulong bits_of(const uint *halves)
{
    return (ulong)halves[1] << 32 | halves[0];
}

INLINE void partial_axis(const uint *record, uint label, bool is_point, const BatchParams *batch,
                         int axis, uint *partial)
{
    long steps = floor_steps(is_point ? as_float(record[POSITION_OFFSET / 4 + axis]) : 0.0f,
                             bits_of(batch->origin + 2 * axis), bits_of(batch->step));
    uint index = steps >> FRACTION_BITS;
    if (LABEL_TYPE)
        index = (index & LABELLED_INDEX_MASK) | label >> 8 * axis << LABELLED_INDEX_BITS;
    partial[PARTIAL_CELL + axis] = is_point ? index : 0;
    partial[PARTIAL_PLACE + axis] = is_point ? steps & ((1 << FRACTION_BITS) - 1) : 0;
#if NORMAL_TYPE
    float normal = is_point ? as_float(record[NORMAL_OFFSET / 4 + axis]) : 0.0f;
    partial[PARTIAL_NORMAL + axis] = (int)(normal * NORMAL_ONE);
    partial[PARTIAL_NORMAL + 3] = 0;
#endif
}

/* After three bytes of colour, a label lies in two words. */
INLINE uint label_in(const uint *record)
{
    uint shift = LABEL_OFFSET % 4 * 8, low = record[LABEL_OFFSET / 4 % RECORD_WORDS];
    return LABEL_TYPE ? low >> shift | (shift ? record[RECORD_WORDS - 1] << (32 - shift) : 0) : 0;
}

/* A cell of the input without a point gives zeros. */
INLINE void make_partial(INPUT_PARAMETERS, Cell cell, const BatchParams *batch, uint *partial)
{
    float z;
    uint record[RECORD_WORDS];
    int status = input_status(INPUT, cell, &z);
    input_record(INPUT, cell, status, z, record);
    bool is_point = gives_point(status);
    uint label = label_in(record);
    /* No loop: Mesa does not unroll one of this size, and then crashes on its indexing. */
    partial_axis(record, label, is_point, batch, 0, partial);
    partial_axis(record, label, is_point, batch, 1, partial);
    partial_axis(record, label, is_point, batch, 2, partial);
    uint color = COLOR_TYPE && status == PIXEL_KEPT ? record[COLOR_OFFSET / 4 % RECORD_WORDS] : 0;
    partial[PARTIAL_COUNT_RED] =
        is_point ? 1 | (status == PIXEL_UNCOLORED) << 8 | (color & 0xFF) << 16 : 0;
    partial[PARTIAL_GREEN_BLUE] = is_point ? (color >> 8 & 0xFF) | (color & 0xFF0000) : 0;
}

#define SUM_COUNT (NORMAL_TYPE ? SUM_NORMAL + 3 : SUM_NORMAL)

/* What a partial sum adds to one of a voxel's sums. */
INLINE long part_of(global const uint *partial, int sum)
{
    if (sum < SUM_COLOR)
        return partial[PARTIAL_PLACE + sum - SUM_PLACE];
    if (sum == SUM_UNCOLORED)
        return partial[PARTIAL_COUNT_RED] >> 8 & 0xFF;
    if (sum >= SUM_NORMAL)
        return (int)partial[PARTIAL_NORMAL + sum - SUM_NORMAL];
    return sum == SUM_COLOR       ? partial[PARTIAL_COUNT_RED] >> 16
           : sum == SUM_COLOR + 1 ? partial[PARTIAL_GREEN_BLUE] & 0xFFFF
                                  : partial[PARTIAL_GREEN_BLUE] >> 16;
}
