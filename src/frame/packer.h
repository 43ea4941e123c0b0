/* Stream compaction of a grid of cells into a dense run of records. See cl/pack/cell.cl. */
#pragma once

#include "common/params.h"
#include "common/record.h"
#include "device/buffer.h"

typedef struct {
    size_t pixels[PIXEL_STATUS_COUNT]; /* by status, among those that --stride leaves */
    float nearest, farthest;           /* the depth of the points */
} PixelCounts;

static inline size_t counts_points(const PixelCounts *counts)
{
    return counts->pixels[PIXEL_KEPT] + counts->pixels[PIXEL_UNCOLORED];
}

/* What to pack. */
typedef struct {
    ProgramSpec program; /* the input's file and options; the packer adds its own file */
    KernelArg arguments[KERNEL_ARGS_MAX]; /* for its INPUT_PARAMETERS; the rest are zero */
    size_t columns, rows, record_size;
} PackInput;

/* Defines RECORD_BYTES, and a TYPE and an OFFSET for each attribute. */
void program_add_layout(ProgramSpec *program, const RecordLayout *layout);

/* Empty when zeroed. */
typedef struct {
    DeviceBuffer tile_counts, records;
} Packer;

/*
 * Packs, downloads, and adds to `counts`. The `*record_count` records last until the packer is next
 * used. NULL if there are none, or if the queue has failed.
 */
const void *packer_run(Packer *packer, DeviceQueue *queue, const PackInput *input,
                       PixelCounts *counts, size_t *record_count);
/* Only sets `counts`. */
void packer_count(Packer *packer, DeviceQueue *queue, const PackInput *input, PixelCounts *counts);
void packer_free(Packer *packer);
