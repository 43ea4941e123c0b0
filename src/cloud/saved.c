#include "cloud/saved.h"

#include <stdlib.h>

#include "base/vector.h"

/* A normal this near to unit length keeps its bits. glTF allows 5e-4. */
#define NORMAL_TOLERANCE 1e-4

void saved_free(SavedCloud *saved)
{
    Bytes *all[] = {&saved->records, &saved->faces,         &saved->uvs,
                    &saved->pixels,  &saved->image_numbers, &saved->point_uvs};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        bytes_free(all[i]);
    pool_free(&saved->images);
    *saved = (SavedCloud){0};
}

static bool is_missing(const uint8_t *record)
{
    return !(isfinite(float_at(record, 0)) && isfinite(float_at(record, 1)) &&
             isfinite(float_at(record, 2)));
}

static void make_missing(SavedCloud *saved, size_t index)
{
    record_store(&(Point){.position = {NAN}}, &saved->cloud.layout, saved_record(saved, index));
    saved->missing_count++;
}

/* False if it has no direction. */
static bool tidy_normal(uint8_t *bytes)
{
    double normal[] = {float_at(bytes, 0), float_at(bytes, 1), float_at(bytes, 2)};
    double squared = vector_dot(normal, normal);
    if (fabs(squared - 1) < 2 * NORMAL_TOLERANCE)
        return true;
    bool is_known = isfinite(squared) && vector_normalize(normal) > 0;
    for (size_t k = 0; k < 3; k++)
        memcpy(bytes + k * sizeof(float), &(float){is_known ? (float)normal[k] : 0}, sizeof(float));
    return is_known;
}

bool saved_tidy(SavedCloud *saved, Error *error)
{
    const Cloud *cloud = &saved->cloud;
    Attribute normal = cloud->layout.attributes[ATTRIBUTE_NORMAL];
    size_t normals = 0;
    saved->missing_count = 0;
    for (size_t i = 0; i < cloud->point_count; i++)
        if (is_missing(saved_record(saved, i)))
            make_missing(saved, i);
        else if (normal.type)
            normals += tidy_normal(saved_record(saved, i) + normal.offset);
    saved->lacks_normals = normals < cloud->point_count - saved->missing_count;
    return normals || !saved->lacks_normals ||
           saved_set_attribute(saved, ATTRIBUTE_NORMAL, false, error);
}

/* Writes the cloud's points in another layout. */
static void repack(const Cloud *cloud, const RecordLayout *layout, uint8_t *records)
{
    bool has_color = cloud_has_color(cloud);
    for (size_t i = 0; i < cloud->point_count; i++) {
        Point point = cloud_point(cloud, i);
        if (!has_color)
            memset(point.color, SAVED_GREY, sizeof point.color);
        record_store(&point, layout, records + i * layout->size);
    }
}

bool saved_set_attribute(SavedCloud *saved, int attribute, bool is_present, Error *error)
{
    Cloud *cloud = &saved->cloud;
    bool has[ATTRIBUTE_COUNT];
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        has[i] = i == attribute ? is_present : cloud_type(cloud, i) != TYPE_ABSENT;
    RecordLayout layout =
        record_layout(has[ATTRIBUTE_NORMAL], has[ATTRIBUTE_COLOR] ? TYPE_RGB8 : TYPE_ABSENT,
                      has[ATTRIBUTE_LABEL] ? TYPE_UINT : TYPE_ABSENT);
    if (layout.size == cloud->layout.size)
        return true;
    Bytes records = {0};
    if (!bytes_allocate(&records, cloud->point_count * layout.size + 1, error))
        return false;
    repack(cloud, &layout, records.data);
    bytes_free(&saved->records);
    saved->records = records;
    cloud->records = records.data;
    cloud->layout = layout;
    return true;
}

void saved_move(SavedCloud *saved, const Transform *new_from_old)
{
    size_t vectors = cloud_type(&saved->cloud, ATTRIBUTE_NORMAL) ? 2 : 1;
    for (size_t i = 0; i < saved->cloud.point_count; i++) {
        float both[2][3] = {0}; /* a record starts with its position and its normal */
        memcpy(both, saved_record(saved, i), vectors * sizeof *both);
        for (size_t k = 0; k < vectors; k++)
            transform_apply(new_from_old, both[k], k == 0, both[k]);
        memcpy(saved_record(saved, i), both, vectors * sizeof *both);
    }
    Transform *upright = &saved->provenance.upright_from_output;
    Transform old_from_new = transform_inverse(new_from_old);
    *upright = transform_compose(upright, &old_from_new);
}

static bool is_kept(const uint8_t *record, const Bounds *box)
{
    for (size_t k = 0; box && k < 3; k++)
        if (!(float_at(record, k) >= box->least[k] && float_at(record, k) <= box->most[k]))
            return false;
    return !isnan(float_at(record, 0));
}

/* What saved_crop knows of a point, before that gives way to its new index. */
enum { IS_INSIDE = 1, HAD_FACE = 2, HAS_FACE = 4 };

static void crop_faces(SavedCloud *saved, uint32_t *marks)
{
    Cloud *cloud = &saved->cloud;
    Face *faces = (Face *)saved->faces.data;
    size_t kept = 0;
    for (size_t i = 0; i < cloud->face_count; i++) {
        const uint32_t *corners = faces[i].corners;
        bool stays = marks[corners[0]] & marks[corners[1]] & marks[corners[2]] & IS_INSIDE;
        for (int k = 0; k < 3; k++)
            marks[corners[k]] |= stays ? HAD_FACE | HAS_FACE : HAD_FACE;
        if (stays && cloud->texture.uvs)
            cloud->texture.uvs[kept] = cloud->texture.uvs[i];
        if (stays)
            faces[kept++] = faces[i];
    }
    cloud->face_count = kept;
}

bool saved_crop(SavedCloud *saved, const Bounds *box, bool keeps_grid, Error *error)
{
    Cloud *cloud = &saved->cloud;
    if (!keeps_grid)
        cloud->grid_width = cloud->grid_height = 0;
    if (!box && !saved->missing_count)
        return true;
    uint32_t *marks = calloc(cloud->point_count + 1, sizeof *marks), kept = 0;
    if (!marks)
        return fail_memory(error);
    for (size_t i = 0; i < cloud->point_count; i++)
        marks[i] = is_kept(saved_record(saved, i), box) ? IS_INSIDE : 0;
    crop_faces(saved, marks);
    saved->missing_count = 0;
    for (size_t i = 0; i < cloud->point_count; i++) {
        bool stays = marks[i] == IS_INSIDE || marks[i] & HAS_FACE;
        if (!stays && keeps_grid)
            make_missing(saved, i);
        if (stays)
            memmove(saved_record(saved, kept), saved_record(saved, i), cloud->layout.size);
        marks[i] = kept;
        kept += stays || keeps_grid;
    }
    cloud->point_count = kept;
    Face *faces = (Face *)saved->faces.data;
    for (size_t i = 0; i < cloud->face_count; i++)
        for (int k = 0; k < 3; k++)
            faces[i].corners[k] = marks[faces[i].corners[k]];
    free(marks);
    return true;
}

bool saved_append(SavedCloud *saved, SavedCloud *more, Error *error)
{
    Cloud *cloud = &saved->cloud;
    const Cloud *added = &more->cloud;
    size_t points = cloud->point_count + added->point_count;
    size_t faces = cloud->face_count + added->face_count;
    if (points > INT32_MAX)
        return fail(error, "the merge has over 2^31 points; thin its parts, or merge fewer");
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        if (cloud_type(added, i) && !saved_set_attribute(saved, i, true, error))
            return false;
    if (!bytes_reserve(&saved->records, points * cloud->layout.size + 1, error) ||
        !bytes_reserve(&saved->faces, faces * sizeof(Face) + 1, error))
        return false;
    Transform shift = transform_identity();
    for (int k = 0; k < 3; k++)
        shift.m[k][3] = more->provenance.origin[k] - saved->provenance.origin[k];
    if (transform_distance(&shift) > 0)
        saved_move(more, &shift);
    repack(added, &cloud->layout, saved_record(saved, cloud->point_count));
    Face *all = (Face *)saved->faces.data;
    for (size_t i = 0; i < added->face_count; i++)
        for (int k = 0; k < 3; k++)
            all[cloud->face_count + i].corners[k] =
                (uint32_t)cloud->point_count + added->faces[i].corners[k];
    *cloud = (Cloud){cloud->layout, points, faces, .records = saved->records.data, .faces = all};
    saved->lacks_normals |= more->lacks_normals;
    saved->missing_count += more->missing_count;
    return true;
}

Bounds saved_bounds(const Cloud *cloud)
{
    Bounds box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < cloud->point_count; i++) {
        for (size_t k = 0; k < 3; k++) {
            float value = float_at(cloud_position(cloud, i), k);
            box.least[k] = value < box.least[k] ? value : box.least[k];
            box.most[k] = value > box.most[k] ? value : box.most[k];
        }
    }
    return box.least[0] <= box.most[0] ? box : (Bounds){0};
}
