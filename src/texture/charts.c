/*
 * A chart grows from a seed face over neighbours that face the same way and want about the same
 * resolution, and is projected on the seed's plane, as in Sander et al., "Multi-Chart Geometry
 * Images", SGP 2003, but in one greedy pass. A grid of heights keeps it from lying over itself.
 */
#include "texture/charts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/transform.h"
#include "base/vector.h"
#include "mesh/fans.h"
#include "texture/layout.h"
#include "texture/shelves.h"

/* A face suits a chart within this cosine, and this ratio of resolutions. */
#define COSINE_GOOD 0.55
#define RESOLUTION_RATIO 1.6
/* A chart of its own costs more than a small face, so a few in a row may join one that they do not
 * suit. */
#define COSINE_MIN 0.12
enum { MISFITS_MAX = 4, SMALL_TEXELS = 400 };
/* A chart's radius is at most these, unless its seed is larger. Round charts pack well. */
enum { RADIUS_TEXELS = 600, RADIUS_VOXELS = 128 };
enum { HEIGHTS_SIDE = 256, OVERLAP_CELLS = 4, TURNS = 12 };

typedef struct {
    size_t first, end;          /* its faces in `order` */
    double resolution, size[2]; /* the second in metres; its `uvs` start at 0, 0 */
} Chart;

typedef struct {
    uint32_t face;
    float key; /* a seed's texels, or how many misfits lead to a chart's face */
} Entry;

typedef struct {
    Mesh *mesh;
    const float *resolutions;
    double voxel;
    Fans fans;
    Entry *seeds, *order;
    size_t taken;
    bool *is_taken;
    Chart *charts;
    size_t count;
    /* Of the chart that is growing: */
    Transform plane_from_world;
    double radius;
    struct Height {
        size_t chart; /* from 1 */
        float metres;
    } (*heights)[HEIGHTS_SIDE];
} Unwrapper;

/* Surface that no photo saw needs only the detail of the fused colours. */
static double resolution_of(const Unwrapper *unwrapper, uint32_t face)
{
    return fmax(unwrapper->resolutions[face], 1 / unwrapper->voxel);
}

static const float *corner_of(const Mesh *mesh, uint32_t face, int corner)
{
    return mesh->positions[mesh->faces[face].corners[corner % 3]];
}

/* Returns the face's area. */
static double find_normal(const Mesh *mesh, uint32_t face, double normal[3])
{
    triangle_normal(corner_of(mesh, face, 0), corner_of(mesh, face, 1), corner_of(mesh, face, 2),
                    normal);
    return vector_normalize(normal) / 2;
}

/* Looks for another height under the triangle, and returns false if it finds one. Or it `writes`.
 */
static bool visit_heights(Unwrapper *unwrapper, float corners[3][3], bool writes)
{
    float cell = (float)(2.01 * unwrapper->radius / HEIGHTS_SIDE);
    const float *a = corners[0], *b = corners[1], *c = corners[2];
    int across = 1 + (int)(hypotf(b[0] - a[0], b[1] - a[1]) / cell),
        up = 1 + (int)(hypotf(c[0] - (a[0] + b[0]) / 2, c[1] - (a[1] + b[1]) / 2) / cell);
    for (int row = 0; row < up; row++) {
        for (int column = 0, columns = across - across * row / up; column < columns; column++) {
            float s = ((float)column + 0.5F) / (float)columns, t = ((float)row + 0.4F) / (float)up,
                  p[3];
            for (int i = 0; i < 3; i++)
                p[i] = (a[i] + s * (b[i] - a[i])) * (1 - t) + t * c[i];
            struct Height *height = &unwrapper->heights[(int)(p[1] / cell + HEIGHTS_SIDE / 2.0F)]
                                                       [(int)(p[0] / cell + HEIGHTS_SIDE / 2.0F)];
            if (writes)
                *height = (struct Height){unwrapper->count + 1, p[2]};
            else if (height->chart > unwrapper->count &&
                     fabsf(height->metres - p[2]) > OVERLAP_CELLS * cell)
                return false;
        }
    }
    return true;
}

static void take(Unwrapper *unwrapper, uint32_t face, float misfits)
{
    float corners[3][3];
    for (int k = 0; k < 3; k++) {
        transform_apply(&unwrapper->plane_from_world, corner_of(unwrapper->mesh, face, k), 1,
                        corners[k]);
        if (fmaxf(fabsf(corners[k][0]), fabsf(corners[k][1])) > unwrapper->radius)
            return;
        memcpy(unwrapper->mesh->texture.uvs[face].corners[k], corners[k], 2 * sizeof(float));
    }
    if (!visit_heights(unwrapper, corners, false))
        return;
    visit_heights(unwrapper, corners, true);
    unwrapper->is_taken[face] = true;
    unwrapper->order[unwrapper->taken++] = (Entry){face, misfits};
}

/* The plane has x right and y down as seen from the front, and follows the smooth normals. */
static void start_chart(Unwrapper *unwrapper, uint32_t seed)
{
    const Mesh *mesh = unwrapper->mesh;
    Transform *plane = &unwrapper->plane_from_world;
    double normal[3], smooth[3] = {0}, *inward = plane->m[2], extent = 0;
    find_normal(mesh, seed, normal);
    for (int i = 0; i < 9; i++)
        smooth[i % 3] += mesh->normals[mesh->faces[seed].corners[i / 3]][i % 3];
    bool is_smooth = vector_normalize(smooth) > 0 && vector_dot(smooth, normal) > 0.9;
    for (int i = 0; i < 3; i++)
        inward[i] = is_smooth ? -smooth[i] : -normal[i];
    inward[2] += vector_length(inward) == 0;
    bool is_along_x = fabs(inward[0]) > M_SQRT1_2;
    vector_cross(inward, (double[]){!is_along_x, is_along_x, 0}, plane->m[1]);
    vector_normalize(plane->m[1]);
    vector_cross(plane->m[1], inward, plane->m[0]);
    const float *origin = corner_of(mesh, seed, 0);
    for (int i = 0; i < 3; i++) {
        const float *p = corner_of(mesh, seed, i);
        plane->m[i][3] = -vector_dot(plane->m[i], (double[]){origin[0], origin[1], origin[2]});
        extent =
            fmax(extent,
                 vector_length((double[]){p[0] - origin[0], p[1] - origin[1], p[2] - origin[2]}));
    }
    unwrapper->radius = fmax(1.5 * extent, fmin(RADIUS_TEXELS / resolution_of(unwrapper, seed),
                                                RADIUS_VOXELS * unwrapper->voxel));
    take(unwrapper, seed, 0);
}

static void offer(Unwrapper *unwrapper, uint32_t face, double wanted, float misfits)
{
    double normal[3], area = find_normal(unwrapper->mesh, face, normal);
    double cosine = -vector_dot(normal, unwrapper->plane_from_world.m[2]);
    double ratio = resolution_of(unwrapper, face) / wanted;
    if (cosine > COSINE_GOOD && ratio < RESOLUTION_RATIO && ratio > 1 / RESOLUTION_RATIO)
        take(unwrapper, face, 0);
    else if ((cosine > COSINE_MIN || area == 0) && misfits < MISFITS_MAX &&
             area * pow(wanted * fmax(ratio, 1), 2) < SMALL_TEXELS)
        take(unwrapper, face, misfits + 1);
}

/* Returns the least and the most of a chart's points along a direction, and across it. */
static Bounds bounds_along(const Unwrapper *unwrapper, const Chart *chart, float x, float y)
{
    Bounds box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t i = 3 * chart->first; i < 3 * chart->end; i++) {
        const float *uv = unwrapper->mesh->texture.uvs[unwrapper->order[i / 3].face].corners[i % 3];
        float along = x * uv[0] + y * uv[1], across = x * uv[1] - y * uv[0];
        box = (Bounds){{MIN(box.least[0], along), MIN(box.least[1], across)},
                       {MAX(box.most[0], along), MAX(box.most[1], across)}};
    }
    return box;
}

/* Turns the chart to lie flat in its smallest box. */
static void fit_in_box(Unwrapper *unwrapper, Chart *chart)
{
    float least = INFINITY, best = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        float angle = (float)(M_PI_2 * turn / TURNS);
        Bounds box = bounds_along(unwrapper, chart, cosf(angle), sinf(angle));
        float width = box.most[0] - box.least[0], height = box.most[1] - box.least[1];
        if (width * height < least)
            least = width * height, best = height > width ? angle + (float)M_PI_2 : angle;
    }
    float x = cosf(best), y = sinf(best);
    Bounds box = bounds_along(unwrapper, chart, x, y);
    for (size_t i = 3 * chart->first; i < 3 * chart->end; i++) {
        float *uv = unwrapper->mesh->texture.uvs[unwrapper->order[i / 3].face].corners[i % 3];
        float along = x * uv[0] + y * uv[1], across = x * uv[1] - y * uv[0];
        uv[0] = along - box.least[0];
        uv[1] = across - box.least[1];
    }
    for (int i = 0; i < 2; i++)
        chart->size[i] = box.most[i] - box.least[i];
}

static bool grow_chart(Unwrapper *unwrapper, uint32_t seed, Error *error)
{
    const Mesh *mesh = unwrapper->mesh;
    Chart chart = {.first = unwrapper->taken};
    double area = 0, texels = 0;
    start_chart(unwrapper, seed);
    for (chart.end = chart.first; chart.end < unwrapper->taken; chart.end++) {
        Entry entry = unwrapper->order[chart.end];
        const uint32_t *corners = mesh->faces[entry.face].corners;
        for (int k = 0; k < 3; k++) {
            uint32_t twin =
                fans_find_edge(&unwrapper->fans, mesh, corners[(k + 1) % 3], corners[k]);
            if (twin != NO_CORNER && !unwrapper->is_taken[twin / 3])
                offer(unwrapper, twin / 3, resolution_of(unwrapper, seed), entry.key);
        }
        double own = find_normal(mesh, entry.face, (double[3]){0});
        area += own;
        texels += own * pow(resolution_of(unwrapper, entry.face), 2);
    }
    chart.resolution = area > 0 ? sqrt(texels / area) : 0;
    fit_in_box(unwrapper, &chart);
    return ARRAY_APPEND(unwrapper->charts, unwrapper->count, error, chart);
}

static int compare_seeds(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? 1 : -1;
    return (a->face > b->face) - (a->face < b->face);
}

static bool grow_charts(Unwrapper *unwrapper, Error *error)
{
    size_t count = unwrapper->mesh->face_count;
    for (uint32_t face = 0; face < count; face++) {
        double area = find_normal(unwrapper->mesh, face, (double[3]){0});
        unwrapper->seeds[face] =
            (Entry){face, (float)(area * pow(resolution_of(unwrapper, face), 2))};
    }
    qsort(unwrapper->seeds, count, sizeof(Entry), compare_seeds);
    for (const Entry *seed = unwrapper->seeds; seed < unwrapper->seeds + count; seed++)
        if (!unwrapper->is_taken[seed->face] && !grow_chart(unwrapper, seed->face, error))
            return false;
    return true;
}

/* Returns the atlas, in tiles. */
static Box pack_at(const Unwrapper *unwrapper, Box *boxes, double scale, int side)
{
    for (size_t i = 0; i < unwrapper->count; i++) {
        const Chart *chart = &unwrapper->charts[i];
        int tiles[2];
        for (int k = 0; k < 2; k++) {
            double texels = chart->size[k] * chart->resolution * scale + 2 * CHART_MARGIN;
            tiles[k] = (int)fmin(ceil(texels / TILE_SIDE), side + 1);
        }
        boxes[i] = (Box){tiles[0], tiles[1], .number = i};
    }
    return shelves_pack(boxes, unwrapper->count, side);
}

static bool pack(const Unwrapper *unwrapper, Box *boxes, int side_max, Error *error)
{
    int side = side_max / TILE_SIDE;
    if (unwrapper->count > (size_t)side * (size_t)side)
        return fail(error,
                    "its %zu charts do not fit in --texture=%d; raise that, or give fewer --faces",
                    unwrapper->count, side_max);
    double scale = 1;
    Box atlas;
    while (atlas = pack_at(unwrapper, boxes, scale, side), MAX(atlas.width, atlas.height) > side)
        scale *= fmin(sqrt((double)side / MAX(atlas.width, atlas.height)), 0.98);
    Texture *texture = &unwrapper->mesh->texture;
    texture->width = atlas.width * TILE_SIDE;
    texture->height = atlas.height * TILE_SIDE;
    for (const Box *box = boxes; box < boxes + unwrapper->count; box++) {
        const Chart *chart = &unwrapper->charts[box->number];
        /* A chart is stretched to fill its tiles, which small ones would mostly waste. */
        const double starts[] = {box->left, box->top}, sides[] = {box->width, box->height};
        for (size_t i = 6 * chart->first; i < 6 * chart->end; i++) {
            float *value = &texture->uvs[unwrapper->order[i / 6].face].corners[i / 2 % 3][i % 2];
            double share = *value > 0 ? *value / chart->size[i % 2] : 0;
            *value = (float)(starts[i % 2] * TILE_SIDE + CHART_MARGIN +
                             share * (sides[i % 2] * TILE_SIDE - 2 * CHART_MARGIN));
        }
    }
    return true;
}

bool charts_unwrap(Mesh *mesh, const float *resolutions, double voxel, int side_max, Error *error)
{
    size_t count = mesh->face_count;
    Unwrapper unwrapper = {.mesh = mesh,
                           .resolutions = resolutions,
                           .voxel = voxel,
                           .seeds = malloc(count * sizeof(Entry)),
                           .order = malloc(count * sizeof(Entry)),
                           .is_taken = calloc(count, sizeof(bool)),
                           .heights = calloc(HEIGHTS_SIDE, sizeof *unwrapper.heights)};
    Box *boxes = NULL;
    mesh->texture.uvs = calloc(count, sizeof(FaceUvs));
    bool ok = ((unwrapper.seeds && unwrapper.order && unwrapper.is_taken && unwrapper.heights &&
                mesh->texture.uvs) ||
               fail_memory(error)) &&
              fans_build(&unwrapper.fans, mesh, error) && grow_charts(&unwrapper, error) &&
              ((boxes = calloc(unwrapper.count + 1, sizeof(Box))) || fail_memory(error)) &&
              pack(&unwrapper, boxes, side_max, error);
    fans_free(&unwrapper.fans);
    free(unwrapper.seeds);
    free(unwrapper.order);
    free(unwrapper.is_taken);
    free(unwrapper.heights);
    free(unwrapper.charts);
    free(boxes);
    return ok;
}
