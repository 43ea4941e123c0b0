/*
 * A normal comes from the covariance of a neighbourhood (Hoppe et al., "Surface Reconstruction from
 * Unorganized Points", SIGGRAPH 1992). For speed, the neighbourhood is the means of 3x3x3 grid
 * cells, a cross product replaces the eigenvector, and the eye's position gives the sign.
 */
#include "view/shading.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/vector.h"
#include "mesh/steps.h"

/*
 * A fit covers 3x3 cells of a surface, so it spans about the 9x9 pixels that --normals uses.
 * EXTRA_CELLS is for tiny clouds. It must exceed 8: points around the origin can fill 8 cells.
 */
enum { POINTS_PER_CELL = 12, EXTRA_CELLS = 16 };
/* Cells start at a chosen 1 mm and grow by sqrt(2) per round, so to at most 2^24 mm, or 17 km. */
#define FIRST_CELL_SIZE 0.001
enum { ROUNDS_MAX = 48 };
/* A round number below INT32_MAX, so that a neighbouring cell's index cannot overflow. */
#define CELL_INDEX_MAX 1e9
/*
 * In cell units, the cross product in fit_plane is about 0.4 for a full 3x3 patch and 0 for a line
 * of cells, which has no normal. This is chosen in between, well above rounding error.
 */
#define CROSS_PRODUCT_MIN 1e-4
/* Any tiny value will do: it avoids dividing by zero for a point at the eye. */
#define EYE_DISTANCE_MIN 1e-30

typedef struct {
    int32_t key[3];
    uint32_t count; /* 0: unused */
    float mean[3];
    float normal[3]; /* zero until it is first asked for */
} ShadingCell;

typedef struct {
    ShadingCell *cells; /* a hash table */
    size_t capacity;
    double cell_size;
} Shading;

/* False for a point that is not finite, or absurdly far out. */
static bool key_of(const Shading *shading, const float position[3], int32_t key[3])
{
    for (int i = 0; i < 3; i++) {
        double cell = floor(position[i] / shading->cell_size);
        if (!(fabs(cell) < CELL_INDEX_MAX))
            return false;
        key[i] = (int32_t)cell;
    }
    return true;
}

/* The cell with this key, or the unused one where it belongs. */
static ShadingCell *find_cell(const Shading *shading, const int32_t key[3])
{
    for (size_t at = hash_cell((uint32_t)key[0], (uint32_t)key[1], (uint32_t)key[2]);; at++) {
        ShadingCell *cell = &shading->cells[at % shading->capacity];
        if (cell->count == 0 || memcmp(cell->key, key, sizeof cell->key) == 0)
            return cell;
    }
}

/* Returns the number of cells, or `limit` as soon as there are that many. */
static size_t fill_cells(Shading *shading, const Cloud *cloud, size_t limit)
{
    size_t used = 0;
    memset(shading->cells, 0, shading->capacity * sizeof *shading->cells);
    for (size_t i = 0; i < cloud->point_count && used < limit; i++) {
        Point point = cloud_point(cloud, i);
        int32_t key[3];
        if (!key_of(shading, point.position, key))
            continue;
        ShadingCell *cell = find_cell(shading, key);
        memcpy(cell->key, key, sizeof cell->key);
        used += cell->count++ == 0;
        for (int k = 0; k < 3; k++)
            cell->mean[k] += (point.position[k] - cell->mean[k]) / (float)cell->count;
    }
    return used;
}

static void add_to_moments(const ShadingCell *cell, const ShadingCell *middle, double sums[4][4])
{
    double offset[4] = {0, 0, 0, 1};
    for (int i = 0; i < 3; i++)
        offset[i] = (double)cell->mean[i] - middle->mean[i];
    for (int i = 0; i < 4; i++)
        for (int k = 0; k < 4; k++)
            sums[i][k] += cell->count * offset[i] * offset[k];
}

/* A flat patch's covariance rows lie in its plane, so their longest cross product is its normal. */
static void fit_plane(const Shading *shading, ShadingCell *middle)
{
    double sums[4][4] = {0}, rows[3][3], longest = 0;
    for (int i = 0; i < 27; i++) {
        const int32_t *key = middle->key;
        add_to_moments(find_cell(shading, (int32_t[]){key[0] + i % 3 - 1, key[1] + i / 3 % 3 - 1,
                                                      key[2] + i / 9 - 1}),
                       middle, sums);
    }
    for (int i = 0; i < 9; i++)
        rows[i / 3][i % 3] = (sums[i / 3][i % 3] - sums[i / 3][3] * sums[i % 3][3] / sums[3][3]) /
                             (sums[3][3] * shading->cell_size * shading->cell_size);
    for (int i = 0; i < 3; i++) {
        double n[3];
        vector_cross(rows[i], rows[(i + 1) % 3], n);
        double length = vector_length(n);
        for (int k = 0; k < 3 && length > fmax(longest, CROSS_PRODUCT_MIN); k++)
            middle->normal[k] = (float)(n[k] / length);
        longest = fmax(longest, length);
    }
}

static void find_normal(Shading *shading, const float eye[3], const float position[3],
                        float normal[3])
{
    int32_t key[3];
    ShadingCell *cell = key_of(shading, position, key) ? find_cell(shading, key) : NULL;
    const float none[3] = {0}, *fitted = cell && cell->count ? cell->normal : none;
    if (fitted != none && fitted[0] == 0 && fitted[1] == 0 && fitted[2] == 0)
        fit_plane(shading, cell);
    double to_eye[3], facing = 0;
    for (int i = 0; i < 3; i++) {
        to_eye[i] = (double)eye[i] - position[i];
        facing += fitted[i] * to_eye[i];
    }
    /* A point with no surface around it gets a normal that points at the eye. */
    double distance = fmax(vector_length(to_eye), EYE_DISTANCE_MIN);
    for (int i = 0; i < 3; i++)
        normal[i] = facing > 0   ? fitted[i]
                    : facing < 0 ? -fitted[i]
                                 : (float)(to_eye[i] / distance);
}

/* Where the point's normal goes, or NULL if it has one or is missing. */
static uint8_t *lacking_normal(const SavedCloud *saved, size_t index)
{
    uint8_t *record = saved_record(saved, index);
    uint8_t *normal = record + saved->cloud.layout.attributes[ATTRIBUTE_NORMAL].offset;
    bool is_zero = float_at(normal, 0) == 0 && float_at(normal, 1) == 0 && float_at(normal, 2) == 0;
    return is_zero && !isnan(float_at(record, 0)) ? normal : NULL;
}

static bool add_from_faces(SavedCloud *saved, Error *error)
{
    const Cloud *cloud = &saved->cloud;
    Mesh mesh;
    bool ok = mesh_allocate(&mesh, cloud->point_count, cloud->face_count, false, error);
    for (size_t i = 0; ok && i < cloud->point_count; i++)
        memcpy(mesh.positions[i], cloud_position(cloud, i), sizeof *mesh.positions);
    if (ok)
        memcpy(mesh.faces, cloud->faces, cloud->face_count * sizeof(Face));
    ok = ok && mesh_add_normals(&mesh, &(MeshSettings){.wants_normals = true}, error);
    for (size_t i = 0; ok && i < 3 * cloud->face_count; i++) {
        uint32_t corner = cloud->faces[i / 3].corners[i % 3];
        uint8_t *normal = lacking_normal(saved, corner);
        if (normal)
            memcpy(normal, mesh.normals[corner], sizeof *mesh.normals);
    }
    mesh_free(&mesh);
    return ok;
}

static bool make_cells(Shading *shading, const Cloud *cloud, Error *error)
{
    size_t limit = cloud->point_count / POINTS_PER_CELL + EXTRA_CELLS;
    *shading = (Shading){.capacity = 2 * limit + 1, .cell_size = FIRST_CELL_SIZE};
    shading->cells = calloc(shading->capacity, sizeof *shading->cells);
    if (!shading->cells)
        return fail_memory(error);
    /* Cells grow until they are few enough. Each step halves their number on a surface. */
    for (int round = 0; fill_cells(shading, cloud, limit) == limit && round < ROUNDS_MAX; round++)
        shading->cell_size *= M_SQRT2;
    return true;
}

bool shading_complete_normals(SavedCloud *saved, Error *error)
{
    const Cloud *cloud = &saved->cloud;
    if (!saved->lacks_normals)
        return true;
    if (!saved_set_attribute(saved, ATTRIBUTE_NORMAL, true, error) ||
        (cloud->face_count && !add_from_faces(saved, error)))
        return false;
    float eye[3] = {0}, found[3];
    Transform output_from_upright = transform_inverse(&saved->provenance.upright_from_output);
    transform_apply(&output_from_upright, eye, 1, eye);
    Shading shading = {0};
    for (size_t i = 0; i < cloud->point_count; i++) {
        uint8_t *normal = lacking_normal(saved, i);
        if (!normal)
            continue;
        if (!shading.cells && !make_cells(&shading, cloud, error))
            return false;
        find_normal(&shading, eye, cloud_point(cloud, i).position, found);
        memcpy(normal, found, sizeof found);
    }
    free(shading.cells);
    saved->lacks_normals = false;
    return true;
}
