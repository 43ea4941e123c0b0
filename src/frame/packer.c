#include "frame/packer.h"

#include <string.h>

#include "image/image.h"

/*
 * Each tile adds up the counts of all tiles before it, so their number is bounded. On a CPU a tile
 * is one work-item, and a small one would cost more to schedule than to run.
 */
enum { GROUP_TILES_MAX = 4096, SERIAL_TILES_MAX = 1024, SERIAL_TILE_CELLS_MIN = 16384 };

/* A mesh has two cells for each pixel. A tile is rounded up to whole chunks. */
enum {
    GROUP_TILE_CELLS_MAX =
        (2 * IMAGE_PIXELS_MAX / GROUP_TILES_MAX / PACK_CHUNK_MAX + 1) * PACK_CHUNK_MAX
};
_Static_assert(GROUP_TILE_CELLS_MAX / PACK_GROUP_SIZE < 1 << PACK_COUNT_BITS,
               "a work-item's counters must hold all the cells that it meets");

void program_add_layout(ProgramSpec *program, const RecordLayout *layout)
{
    static const char *const names[ATTRIBUTE_COUNT] = {"POSITION", "NORMAL", "COLOR", "LABEL"};
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        program_add_options(program, "-D%s_TYPE=%d -D%s_OFFSET=%u", names[i],
                            layout->attributes[i].type, names[i], layout->attributes[i].offset);
    program_add_options(program, "-DRECORD_BYTES=%u", layout->size);
}

static size_t divide_up(size_t count, size_t divisor)
{
    return (count + divisor - 1) / divisor;
}

static Tiling tiling_of(const PackInput *input, bool in_groups)
{
    size_t cells = input->columns * input->rows;
    size_t wanted = divide_up(cells, in_groups ? GROUP_TILES_MAX : SERIAL_TILES_MAX);
    size_t unit = in_groups ? PACK_CHUNK_MAX : input->columns;
    if (!in_groups && wanted < SERIAL_TILE_CELLS_MIN)
        wanted = SERIAL_TILE_CELLS_MIN;
    size_t tile_cells = divide_up(wanted, unit) * unit;
    return (Tiling){(unsigned)input->columns, (unsigned)cells, (unsigned)tile_cells,
                    (unsigned)divide_up(cells, tile_cells)};
}

/* Adds the tiles' counts to `counts`, and returns the number of records. */
static size_t add_up(const cl_uint *tile_counts, size_t tiles, PixelCounts *counts)
{
    size_t records = 0;
    cl_uint nearest = CL_UINT_MAX, farthest = 0;
    for (size_t tile = 0; tile < tiles; tile++) {
        const cl_uint *field = tile_counts + tile;
        for (size_t status = 0; status < PIXEL_STATUS_COUNT; status++)
            counts->pixels[status] += field[status * tiles];
        records += field[FIELD_RECORDS * tiles];
        if (field[FIELD_NEAREST * tiles] < nearest)
            nearest = field[FIELD_NEAREST * tiles];
        if (field[FIELD_FARTHEST * tiles] > farthest)
            farthest = field[FIELD_FARTHEST * tiles];
    }
    memcpy(&counts->nearest, &nearest, sizeof nearest);
    memcpy(&counts->farthest, &farthest, sizeof farthest);
    return records;
}

/* Adds a packer to the program. True for the one with work-groups, which not every GPU can run. */
static bool choose_packer(DeviceQueue *queue, ProgramSpec *program)
{
    const ProgramSpec input = *program;
    program_add_file(program, "pack/groups");
    /* llvmpipe would cut the serial loops short, and does run larger groups than it claims to. */
    if (queue->context->traits.limits_loops ||
        (queue->context->traits.packs_in_groups &&
         queue_can_launch(queue, program, "countTiles", PACK_GROUP_SIZE) &&
         queue_can_launch(queue, program, "packTiles", PACK_GROUP_SIZE)))
        return true;
    *program = input;
    program_add_file(program, "pack/serial");
    return false;
}

/* Without `records`, it only counts. Returns the number of records. */
static size_t run_kernels(Packer *packer, DeviceQueue *queue, const PackInput *input,
                          PixelCounts *counts, DeviceBuffer *records)
{
    ProgramSpec program = input->program;
    bool in_groups = choose_packer(queue, &program);
    Tiling tiling = tiling_of(input, in_groups);
    size_t group = in_groups ? PACK_GROUP_SIZE : 1, tile_size = FIELD_COUNT * sizeof(cl_uint);
    Grid grid = {{tiling.tiles * group, 1, 1}, {group, 1, 1}};
    DeviceBuffer *tile_counts =
        buffer_reserve(queue, &packer->tile_counts, GROUP_TILES_MAX * tile_size);
    queue_launch_with(queue, &program, "countTiles", grid, input->arguments,
                      ARGS(ARG(tiling), BUFFER(tile_counts)));
    if (records)
        queue_launch_with(queue, &program, "packTiles", grid, input->arguments,
                          ARGS(ARG(tiling), BUFFER(tile_counts), BUFFER(records)));
    const cl_uint *counted = buffer_download(queue, tile_counts, tiling.tiles * tile_size);
    return counted ? add_up(counted, tiling.tiles, counts) : 0;
}

void packer_count(Packer *packer, DeviceQueue *queue, const PackInput *input, PixelCounts *counts)
{
    *counts = (PixelCounts){0};
    run_kernels(packer, queue, input, counts, NULL);
}

const void *packer_run(Packer *packer, DeviceQueue *queue, const PackInput *input,
                       PixelCounts *counts, size_t *record_count)
{
    DeviceBuffer *records =
        buffer_reserve(queue, &packer->records, input->columns * input->rows * input->record_size);
    *record_count = run_kernels(packer, queue, input, counts, records);
    return *record_count ? buffer_download(queue, records, *record_count * input->record_size)
                         : NULL;
}

void packer_free(Packer *packer)
{
    FREE_BUFFERS(&packer->tile_counts, &packer->records);
}
