/* Points as packed records, laid out as a binary file holds them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records go to files as they are");

/* The value is the size in bytes. */
typedef enum {
    RECORD_NO_COLOR = 0,
    RECORD_BYTE_COLOR = 3,   /* PLY: r, g, b */
    RECORD_PACKED_COLOR = 4, /* PCD: b, g, r, 0 */
    RECORD_FLOAT_COLOR = 12  /* NPY: r, g, b from 0 to 1 */
} RecordColor;

/* float x y z, then float nx ny nz if there are normals, then the colour. */
typedef struct {
    bool normals;
    RecordColor color;
} RecordLayout;

/* A PLY face: the byte 3, then three int32 vertex numbers. */
enum { FACE_SIZE = 13 };

/* It borrows its records and faces. */
typedef struct {
    RecordLayout layout;
    size_t point_count, face_count;
    int grid_width, grid_height; /* 0 unless organized; then missing points are NaN */
    const uint8_t *records, *faces;
} Cloud;

/* A record unpacked. What its layout lacks is zero. */
typedef struct {
    float position[3], normal[3];
    uint8_t color[3];
} Point;

static inline size_t record_size(RecordLayout layout)
{
    return (layout.normals ? 24U : 12U) + layout.color;
}

static inline Point cloud_point(const Cloud *cloud, size_t index)
{
    RecordLayout layout = cloud->layout;
    const uint8_t *record = cloud->records + index * record_size(layout);
    const uint8_t *color = record + record_size(layout) - layout.color;
    Point point = {0};
    memcpy(point.position, record, sizeof point.position);
    if (layout.normals)
        memcpy(point.normal, record + sizeof point.position, sizeof point.normal);
    if (layout.color == RECORD_FLOAT_COLOR) {
        float levels[3];
        memcpy(levels, color, sizeof levels);
        for (int i = 0; i < 3; i++)
            point.color[i] = levels[i] > 0 ? (uint8_t)(levels[i] * 255 + 0.5F) : 0;
    } else if (layout.color != RECORD_NO_COLOR) {
        bool reversed = layout.color == RECORD_PACKED_COLOR;
        point.color[0] = color[reversed ? 2 : 0];
        point.color[1] = color[1];
        point.color[2] = color[reversed ? 0 : 2];
    }
    return point;
}

void record_pack(const Point *point, RecordLayout layout, uint8_t *record);
