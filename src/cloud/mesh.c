#include "cloud/mesh.h"

#include <stdlib.h>

#include "base/vector.h"

#define DROPPED UINT32_MAX

void mesh_face_normal(const Cloud *cloud, const Face *face, double normal[3])
{
    double sides[2][3];
    const uint8_t *first = cloud_position(cloud, face->corners[0]);
    for (size_t i = 0; i < 2; i++)
        for (size_t axis = 0; axis < 3; axis++)
            sides[i][axis] = (double)float_at(cloud_position(cloud, face->corners[i + 1]), axis) -
                             float_at(first, axis);
    vector_cross(sides[0], sides[1], normal);
}

Normal *mesh_normals(const Cloud *cloud, Error *error)
{
    Normal *normals = calloc(cloud->point_count + 1, sizeof *normals);
    if (!normals) {
        (void)fail_memory(error);
        return NULL;
    }
    for (const Face *face = cloud->faces; face < cloud->faces + cloud->face_count; face++) {
        double normal[3];
        mesh_face_normal(cloud, face, normal);
        for (int i = 0; i < 9; i++)
            normals[face->corners[i / 3]][i % 3] += (float)normal[i % 3];
    }
    for (Normal *sum = normals; sum < normals + cloud->point_count; sum++) {
        double normal[3] = {(*sum)[0], (*sum)[1], (*sum)[2]};
        if (!(vector_normalize(normal) > 0))
            memcpy(normal, (double[]){0, 0, 1}, sizeof normal);
        for (int axis = 0; axis < 3; axis++)
            (*sum)[axis] = (float)normal[axis];
    }
    return normals;
}

bool mesh_keep_faces(Cloud *cloud, PointTest *passes, const void *context, Bytes *storage,
                     Error *error)
{
    bool *is_kept = malloc(cloud->point_count + 1);
    if (!is_kept)
        return fail_memory(error);
    for (size_t i = 0; i < cloud->point_count; i++)
        is_kept[i] = passes(cloud_position(cloud, i), context);
    bool ok = bytes_reserve(storage, cloud->face_count * sizeof(Face) + 1, error);
    Face *kept = (Face *)storage->data;
    size_t count = 0;
    for (size_t i = 0; ok && i < cloud->face_count; i++) {
        const uint32_t *corners = cloud->faces[i].corners;
        if (is_kept[corners[0]] && is_kept[corners[1]] && is_kept[corners[2]])
            kept[count++] = cloud->faces[i];
    }
    free(is_kept);
    cloud->faces = kept;
    cloud->face_count = count;
    return ok;
}

static bool is_inside(const uint8_t *record, const void *context)
{
    const Bounds *box = context;
    for (size_t axis = 0; axis < 3; axis++)
        if (float_at(record, axis) < box->least[axis] || float_at(record, axis) > box->most[axis])
            return false;
    return true;
}

bool mesh_crop(Cloud *cloud, const Bounds *box, Bytes *storage, Error *error)
{
    return mesh_keep_faces(cloud, is_inside, box, storage, error);
}

/* Union-find. A piece's root is its first point. */
static uint32_t root_of(uint32_t *parents, uint32_t point)
{
    while (parents[point] != point)
        point = parents[point] = parents[parents[point]];
    return point;
}

typedef struct {
    uint32_t points, faces;
} Piece;

/* By Euler's formula, which is exact for a piece that has one rim. */
static double inner_points_of(Piece piece)
{
    return fmax((double)piece.faces - piece.points + 2, 0);
}

/* Gives each point its piece's root, and each root its piece. */
static void find_pieces(const Cloud *cloud, uint32_t *roots, Piece *pieces)
{
    for (uint32_t i = 0; i < cloud->point_count; i++)
        roots[i] = i;
    for (const Face *face = cloud->faces; face < cloud->faces + cloud->face_count; face++) {
        for (int i = 1; i < 3; i++) {
            uint32_t a = root_of(roots, face->corners[0]), b = root_of(roots, face->corners[i]);
            roots[a > b ? a : b] = a > b ? b : a;
        }
    }
    for (uint32_t i = 0; i < cloud->point_count; i++) {
        roots[i] = roots[roots[i]];
        pieces[roots[i]].points++;
    }
    for (const Face *face = cloud->faces; face < cloud->faces + cloud->face_count; face++)
        pieces[roots[face->corners[0]]].faces++;
}

/* `numbers` has each point's new number, or DROPPED. */
static bool copy_kept(Mesh *kept, const Cloud *all, const uint32_t *numbers, Error *error)
{
    Cloud *cloud = &kept->cloud;
    Normal *normals = NULL;
    if (!bytes_allocate(&kept->records, cloud->point_count * cloud->layout.size + 1, error) ||
        !bytes_allocate(&kept->faces, all->face_count * sizeof(Face) + 1, error) ||
        (cloud_type(cloud, ATTRIBUTE_NORMAL) && !(normals = mesh_normals(all, error))))
        return false;
    for (size_t i = 0; i < all->point_count; i++) {
        if (numbers[i] == DROPPED)
            continue;
        Point point = cloud_point(all, i);
        if (normals)
            memcpy(point.normal, normals[i], sizeof point.normal);
        record_store(&point, &cloud->layout,
                     kept->records.data + (size_t)numbers[i] * cloud->layout.size);
    }
    free(normals);
    Face *faces = (Face *)kept->faces.data;
    for (const Face *face = all->faces; face < all->faces + all->face_count; face++) {
        const uint32_t *corners = face->corners;
        if (numbers[corners[0]] != DROPPED)
            faces[cloud->face_count++] =
                (Face){{numbers[corners[0]], numbers[corners[1]], numbers[corners[2]]}};
    }
    cloud->records = kept->records.data;
    cloud->faces = faces;
    return true;
}

bool mesh_keep_pieces(Mesh *kept, const Cloud *all, PieceMinimum minimum, RecordLayout layout,
                      Error *error)
{
    *kept = (Mesh){.cloud.layout = layout};
    uint32_t *numbers = calloc(all->point_count + 1, sizeof *numbers + sizeof(Piece));
    if (!numbers)
        return fail_memory(error);
    Piece *pieces = (Piece *)(numbers + all->point_count);
    find_pieces(all, numbers, pieces);
    double most = 0;
    for (size_t i = 0; i < all->point_count; i++)
        if (pieces[i].faces)
            most = fmax(most, inner_points_of(pieces[i]));
    double inner_points = fmin(minimum.inner_points, minimum.share_of_most * most);
    for (size_t i = 0; i < all->point_count; i++) {
        Piece piece = pieces[numbers[i]];
        bool is_kept = piece.faces > 0 && piece.faces >= (uint32_t)minimum.faces &&
                       inner_points_of(piece) >= inner_points;
        numbers[i] = is_kept ? (uint32_t)kept->cloud.point_count++ : DROPPED;
    }
    bool ok = copy_kept(kept, all, numbers, error);
    free(numbers);
    return ok;
}

void mesh_free(Mesh *mesh)
{
    bytes_free(&mesh->records);
    bytes_free(&mesh->faces);
    mesh->cloud = (Cloud){0};
}
