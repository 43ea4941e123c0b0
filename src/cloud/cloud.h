/* Points as packed records, laid out as a binary file holds them, and triangles between them. */
#pragma once

#include <math.h>

#include "cloud/stored_texture.h"
#include "common/record.h"
#include "mesh/mesh.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records go to files as they are");

/* It borrows all its arrays. */
typedef struct {
    RecordLayout layout;
    size_t point_count, face_count;
    int grid_width, grid_height; /* 0 unless organized; then missing points are NaN */
    const uint8_t *records;
    /* NULL, or attributes that lie beside the records instead of in them, as a mesh's do. */
    float (*normals)[3];
    uint8_t (*colors)[3];
    const Face *faces;
    Texture texture;      /* of a whole mesh; its `uvs` are NULL if it has none */
    Bounds bounds;        /* only the writer finds them, for a format that lists them */
    StoredTexture stored; /* only the writer makes it, for a file that gets the texture */
} Cloud;

/* A view of the mesh that copies nothing: its records are the positions. */
Cloud cloud_of_mesh(const Mesh *mesh);

/* A NaN makes the bounds NaN. */
void bounds_add(Bounds *bounds, bool is_first, const float position[3]);

/*
 * A position, a normal if asked for, and a colour and a label unless they are TYPE_ABSENT. With a
 * colour of TYPE_FLOAT4, the position has that type too.
 */
RecordLayout record_layout(bool normals, AttributeType color, AttributeType label);
/* Stores `layout->size` bytes. A point whose x is NaN is a missing one. */
void record_store(const Point *point, const RecordLayout *layout, uint8_t *record);

static inline AttributeType cloud_type(const Cloud *cloud, int attribute)
{
    return cloud->layout.attributes[attribute].type;
}

static inline bool cloud_has_color(const Cloud *cloud)
{
    return cloud->colors || cloud_type(cloud, ATTRIBUTE_COLOR);
}

static inline float float_at(const uint8_t *bytes, size_t index)
{
    float value;
    memcpy(&value, bytes + index * sizeof value, sizeof value);
    return value;
}

static inline const uint8_t *cloud_position(const Cloud *cloud, size_t index)
{
    return cloud->records + index * cloud->layout.size +
           cloud->layout.attributes[ATTRIBUTE_POSITION].offset;
}

static inline uint8_t byte_of_level(float level)
{
    return level > 0 ? (uint8_t)lroundf(level * 255) : 0;
}

/* Written out without a loop, which lets a caller keep the point in registers. */
static inline Point cloud_point(const Cloud *cloud, size_t index)
{
    const Attribute *attributes = cloud->layout.attributes;
    const uint8_t *record = cloud->records + index * cloud->layout.size;
    const uint8_t *position = cloud_position(cloud, index);
    const void *normal = cloud->normals ? (const void *)cloud->normals[index]
                                        : record + attributes[ATTRIBUTE_NORMAL].offset;
    const uint8_t *color =
        cloud->colors ? cloud->colors[index] : record + attributes[ATTRIBUTE_COLOR].offset;
    const uint8_t *label = record + attributes[ATTRIBUTE_LABEL].offset;
    AttributeType color_type = cloud_type(cloud, ATTRIBUTE_COLOR);
    Point point = {0};
    point.position[0] = float_at(position, 0);
    point.position[1] = float_at(position, 1);
    point.position[2] = float_at(position, 2);
    if (cloud->normals || cloud_type(cloud, ATTRIBUTE_NORMAL)) {
        point.normal[0] = float_at(normal, 0);
        point.normal[1] = float_at(normal, 1);
        point.normal[2] = float_at(normal, 2);
    }
    if (type_is_vector(color_type)) {
        memcpy(point.levels, color, sizeof point.levels);
        point.color[0] = byte_of_level(point.levels[0]);
        point.color[1] = byte_of_level(point.levels[1]);
        point.color[2] = byte_of_level(point.levels[2]);
    } else if (cloud_has_color(cloud)) {
        point.color[0] = color[color_type == TYPE_BGR0 ? 2 : 0];
        point.color[1] = color[1];
        point.color[2] = color[color_type == TYPE_BGR0 ? 0 : 2];
        point.levels[0] = (float)point.color[0] / 255;
        point.levels[1] = (float)point.color[1] / 255;
        point.levels[2] = (float)point.color[2] / 255;
    }
    if (cloud_type(cloud, ATTRIBUTE_LABEL) == TYPE_UINT)
        memcpy(&point.label, label, sizeof point.label);
    else if (cloud_type(cloud, ATTRIBUTE_LABEL) && float_at(label, 0) > 0)
        point.label = (unsigned)float_at(label, 0);
    return point;
}
