/* Drops the cells that give no record and packs the rest in order; see cl/cell.cl. */
#include <math.h>
#include <stdio.h>

#include "frame/pipeline.h"

/* Each tile sums the counts before it, so there must not be many; a CPU wants fewer still. */
enum { GROUP_TILES_MAX = 4096, SERIAL_TILES_MAX = 1024, SERIAL_TILE_CELLS = 16384 };

typedef struct {
    const char *serial_files, *group_files; /* the source with each packer */
    ProgramSpec program;
    const KernelArg *source;
    size_t columns, rows, record_size;
    BufferId output;
} Packing;

static size_t divide_up(size_t count, size_t divisor)
{
    return (count + divisor - 1) / divisor;
}

static Tiling tiling_of(const Packing *packing, bool in_groups)
{
    size_t cells = packing->columns * packing->rows;
    size_t wanted = divide_up(cells, in_groups ? GROUP_TILES_MAX : SERIAL_TILES_MAX);
    size_t unit = in_groups ? PACK_CHUNK_MAX : packing->columns;
    if (!in_groups && wanted < SERIAL_TILE_CELLS)
        wanted = SERIAL_TILE_CELLS;
    size_t tile_cells = divide_up(wanted, unit) * unit;
    return (Tiling){(unsigned)packing->columns, (unsigned)cells, (unsigned)tile_cells,
                    (unsigned)divide_up(cells, tile_cells)};
}

/* Returns the number of records. */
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

/* Names the program's files. True for the packer with work-groups, which not every GPU can run. */
static bool choose_packer(DeviceQueue *queue, Packing *packing)
{
    packing->program.files = packing->group_files;
    /* llvmpipe runs larger groups than its kernels claim, and would cut the serial loops short. */
    if (queue_context(queue)->limits_loops ||
        (queue_context(queue)->packs_in_groups &&
         queue_can_launch(queue, &packing->program, "countTiles", PACK_GROUP_SIZE) &&
         queue_can_launch(queue, &packing->program, "packTiles", PACK_GROUP_SIZE)))
        return true;
    packing->program.files = packing->serial_files;
    return false;
}

static const void *pack(DeviceQueue *queue, Packing *packing, PixelCounts *counts, size_t *count)
{
    bool in_groups = choose_packer(queue, packing);
    Tiling tiling = tiling_of(packing, in_groups);
    size_t group = in_groups ? PACK_GROUP_SIZE : 1;
    size_t tile_counts_size = (size_t)tiling.tiles * FIELD_COUNT * sizeof(cl_uint);
    Grid grid = {tiling.tiles * group, 1, group};
    cl_mem tile_counts =
        queue_buffer(queue, BUFFER_TILE_COUNTS, sizeof(cl_uint[FIELD_COUNT][GROUP_TILES_MAX]));
    cl_mem records = queue_buffer(queue, packing->output, tiling.cells * packing->record_size);
    queue_launch_with(queue, &packing->program, "countTiles", grid, packing->source,
                      ARGS(ARG(tiling), ARG(tile_counts)));
    queue_launch_with(queue, &packing->program, "packTiles", grid, packing->source,
                      ARGS(ARG(tiling), ARG(tile_counts), ARG(records)));

    const cl_uint *counted = queue_download(queue, BUFFER_TILE_COUNTS, tile_counts_size);
    *count = counted ? add_up(counted, tiling.tiles, counts) : 0;
    return *count ? queue_download(queue, packing->output, *count * packing->record_size) : NULL;
}

#define PACK_FILES(source) "pack/cell " source " pack/serial", "pack/cell " source " pack/groups"

static size_t strided(const Pass *pass, int side)
{
    return divide_up((size_t)side, (size_t)pass->frame.stride);
}

/* Options choose a kernel's shape only: the user's numbers are arguments. */
static void pack_points(const Pass *pass, const char *serial_files, const char *group_files,
                        const char *options, const KernelArg *source)
{
    RecordLayout layout = pass->conversion->layout;
    bool organized = pass->conversion->processing->organized;
    Packing packing = {serial_files,
                       group_files,
                       .source = source,
                       .columns = strided(pass, pass->frame.width),
                       .rows = strided(pass, pass->frame.height),
                       .record_size = layout.size,
                       .output = BUFFER_RECORDS};
    const Attribute *a = layout.attributes;
    snprintf(packing.program.options, sizeof packing.program.options,
             "-DPOSITION_TYPE=%d -DPOSITION_OFFSET=%u -DNORMAL_TYPE=%d -DNORMAL_OFFSET=%u "
             "-DCOLOR_TYPE=%d -DCOLOR_OFFSET=%u -DRECORD_BYTES=%u -DORGANIZED=%d -DSTRIDED=%d %s",
             a[0].type, a[0].offset, a[1].type, a[1].offset, a[2].type, a[2].offset, layout.size,
             organized, pass->frame.stride > 1, options);
    Cloud *cloud = pass->cloud;
    cloud->records = pack(pass->queue, &packing, pass->counts, &cloud->point_count);
    if (organized) {
        cloud->grid_width = (int)packing.columns;
        cloud->grid_height = (int)packing.rows;
    }
}

void pack_fused(const Pass *pass)
{
    const Conversion *conversion = pass->conversion;
    char options[128];
    snprintf(options, sizeof options,
             "-DSTORED=%s -DSTORAGE=%d -DHAS_MASK=%d -DHAS_RAYS=%d -DRGB_NORM=%d -DHAS_RANGE=%d",
             conversion->depth->type == SAMPLE_F32 ? "float" : "ushort", pass->frame.depth.storage,
             pass->mask != NULL, pass->rays != NULL, conversion->processing->rgb_norm,
             pass->frame.min_depth > 0 || isfinite(pass->frame.max_depth));
    pack_points(pass, PACK_FILES("common/record pack/record pack/input_fused"), options,
                ARGS(ARG(pass->raw_depth), ARG(pass->raw_color), ARG(pass->mask), ARG(pass->rays),
                     ARG(pass->frame)));
}

static void pack_faces(const Pass *pass, const Stages *stages, cl_mem vertex_numbers)
{
    /* A work-item walks some twenty edges of `stride` pixels: stay well below 65535 rounds. */
    if (queue_context(pass->queue)->limits_loops && pass->frame.stride > 1024)
        queue_refuse(pass->queue, "cannot mesh with a stride above 1024; lower --stride");
    Packing packing = {PACK_FILES("pack/input_mesh"),
                       .program.options = "-DORGANIZED=0",
                       .source = ARGS(ARG(stages->depth), ARG(stages->statuses),
                                      ARG(vertex_numbers), ARG(pass->frame)),
                       .columns = 2 * (strided(pass, pass->frame.width) - 1),
                       .rows = strided(pass, pass->frame.height) - 1,
                       .record_size = sizeof(Face),
                       .output = BUFFER_FACES};
    if (packing.columns > 0 && packing.rows > 0)
        pass->cloud->faces =
            pack(pass->queue, &packing, &(PixelCounts){0}, &pass->cloud->face_count);
}

void pack_staged(const Pass *pass, const Stages *stages)
{
    bool mesh = pass->conversion->processing->mesh;
    cl_mem vertex_numbers =
        mesh ? queue_buffer(pass->queue, BUFFER_VERTEX_NUMBERS, pass->pixels * sizeof(cl_uint))
             : NULL;
    pack_points(pass, PACK_FILES("common/record pack/record pack/input_staged"), "",
                ARGS(ARG(stages->depth), ARG(stages->statuses), ARG(stages->geometry),
                     ARG(stages->rgba), ARG(stages->normals), ARG(vertex_numbers),
                     ARG(stages->offset), ARG(pass->frame)));
    if (mesh)
        pack_faces(pass, stages, vertex_numbers);
}
