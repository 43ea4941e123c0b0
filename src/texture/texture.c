#include "texture/texture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "texture/charts.h"
#include "texture/survey.h"

/* So many work-items share each face, whose sizes differ a thousandfold. */
enum { ITEMS_PER_FACE = 4 };

typedef struct {
    Mesh *mesh;
    DeviceQueue *queue;
    DeviceMesh there;
    Sheet sheet;
    cl_int2 size; /* of the atlas */
    Grid tiles;
    DeviceBuffer resolutions, uvs, owners, sites, cells, atlas;
} Painter;

#define MESH(painter)                                                                              \
    BUFFER(&(painter)->there.positions), BUFFER(&(painter)->there.normals),                        \
        BUFFER(&(painter)->there.faces)
#define PHOTOS(sheet) BUFFER(&(sheet)->params), ARG((sheet)->count), BUFFER(&(sheet)->maps)
#define ATLAS(painter)                                                                             \
    MESH(painter), BUFFER(&(painter)->uvs), BUFFER(&(painter)->owners), ARG((painter)->size.s[0]), \
        PHOTOS(&(painter)->sheet), BUFFER(&(painter)->sites)

static void upload_mesh(Painter *painter, float voxel)
{
    const Mesh *mesh = painter->mesh;
    DeviceMesh *there = &painter->there;
    size_t size = mesh->vertex_count * sizeof *mesh->positions;
    *there = (DeviceMesh){.face_count = (cl_uint)mesh->face_count, .voxel = voxel};
    buffer_upload(painter->queue, &there->positions, mesh->positions, size);
    buffer_upload(painter->queue, &there->normals, mesh->normals, size);
    buffer_upload(painter->queue, &there->faces, mesh->faces, mesh->face_count * sizeof(Face));
}

static bool unwrap(Painter *painter, int side_max, Error *error)
{
    DeviceQueue *queue = painter->queue;
    const DeviceMesh *there = &painter->there;
    size_t size = there->face_count * sizeof(cl_float);
    queue_launch(
        queue, &painter->sheet.program, "measureFaces", grid_per_pixel(there->face_count, 1),
        ARGS(MESH(painter), ARG(there->face_count), ARG(there->voxel), PHOTOS(&painter->sheet),
             BUFFER(buffer_reserve(queue, &painter->resolutions, size))));
    const float *resolutions = buffer_download(queue, &painter->resolutions, size);
    return queue_finish(queue, error) &&
           charts_unwrap(painter->mesh, resolutions, there->voxel, side_max, error);
}

/* Returns a site for each tile, or NULL. */
static const Site *rank_photos(Painter *painter, Error *error)
{
    DeviceQueue *queue = painter->queue;
    const Texture *texture = &painter->mesh->texture;
    cl_uint count = painter->there.face_count;
    size_t width = (size_t)texture->width, height = (size_t)texture->height;
    size_t size = width / TILE_SIDE * (height / TILE_SIDE) * sizeof(Site);
    painter->size = (cl_int2){{texture->width, texture->height}};
    painter->tiles = grid_per_pixel(width / TILE_SIDE, height / TILE_SIDE);
    buffer_upload(queue, &painter->uvs, texture->uvs, count * sizeof(FaceUvs));
    buffer_fill(queue, &painter->owners, width * height, CL_UINT_MAX);
    buffer_reserve(queue, &painter->sites, size);
    queue_launch(
        queue, &painter->sheet.program, "claimTexels", grid_per_pixel(count, ITEMS_PER_FACE),
        ARGS(BUFFER(&painter->uvs), ARG(count), ARG(painter->size), BUFFER(&painter->owners)));
    queue_launch(queue, &painter->sheet.program, "rankPhotos", painter->tiles,
                 ARGS(ATLAS(painter)));
    const Site *sites = buffer_download(queue, &painter->sites, size);
    return queue_finish(queue, error) ? sites : NULL;
}

/* Exposure is found roughly for the poses' sake, and again once the photos lie on each other. */
static bool reconcile_photos(Painter *painter, Error *error)
{
    Survey survey = {0};
    const Site *sites = rank_photos(painter, error);
    bool ok =
        sites &&
        survey_start(&survey, &painter->sheet, painter->queue, sites,
                     painter->tiles.size[0] * painter->tiles.size[1], error) &&
        (survey.count == 0 || (exposure_estimate(&survey, error) && photos_align(&survey, error) &&
                               exposure_estimate(&survey, error)));
    buffer_end_download(painter->queue, &painter->sites);
    queue_wait(painter->queue);
    survey_free(&survey);
    return ok;
}

static bool fill_atlas(Painter *painter, const FusedColors *colors, Error *error)
{
    DeviceQueue *queue = painter->queue;
    Sheet *sheet = &painter->sheet;
    Texture *texture = &painter->mesh->texture;
    size_t size = 3 * (size_t)texture->width * (size_t)texture->height;
    int blurred = MAX(sheet->coarsest - 1, 0);
    cl_int blur = 1 << blurred;
    sheet_upload_photos(sheet, queue);
    buffer_upload(queue, &painter->cells, colors->cells, colors->capacity * sizeof(ColorCell));
    buffer_reserve(queue, &painter->atlas, size);
    queue_launch(queue, &sheet->program, "paintTiles", painter->tiles,
                 ARGS(ATLAS(painter), BUFFER(&sheet->grids_there), BUFFER(sheet->levels),
                      ARG(sheet->size), BUFFER(&sheet->levels[blurred]), ARG(blur),
                      BUFFER(&painter->cells), ARG(colors->capacity), ARG(colors->voxel),
                      BUFFER(&painter->atlas)));
    queue_launch(queue, &sheet->program, "padTiles", painter->tiles,
                 ARGS(BUFFER(&painter->owners), ARG(painter->size), BUFFER(&painter->sites),
                      BUFFER(&painter->atlas)));
    const uint8_t *pixels = buffer_download(queue, &painter->atlas, size);
    if (!queue_finish(queue, error))
        return false;
    if (!(texture->pixels = malloc(size)))
        return fail_memory(error);
    memcpy(texture->pixels, pixels, size);
    return true;
}

bool texture_paint(Mesh *mesh, Album *album, const FusedColors *colors, int side_max,
                   DeviceQueue *queue, Error *error)
{
    Painter painter = {.mesh = mesh, .queue = queue};
    if (mesh->face_count > OWNER_FACE_MASK)
        return fail(error, "a texture takes fewer than 2^%d faces; give --faces", OWNER_FACE_BITS);
    upload_mesh(&painter, colors->voxel);
    bool ok = sheet_fill(&painter.sheet, album, &painter.there, queue, error) &&
              unwrap(&painter, side_max, error) && reconcile_photos(&painter, error) &&
              fill_atlas(&painter, colors, error);
    queue_wait(queue);
    sheet_free(&painter.sheet);
    FREE_BUFFERS(&painter.there.positions, &painter.there.normals, &painter.there.faces,
                 &painter.resolutions, &painter.uvs, &painter.owners, &painter.sites,
                 &painter.cells, &painter.atlas);
    for (size_t i = 0; ok && i < 6 * mesh->face_count; i++)
        mesh->texture.uvs[i / 6].corners[i / 2 % 3][i % 2] /= (float)painter.size.s[i % 2];
    return ok;
}
