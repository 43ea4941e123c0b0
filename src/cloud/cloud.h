/* Points as packed records, laid out as a binary file holds them. */
#pragma once

#include <math.h>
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

static inline float float_at(const uint8_t *bytes, size_t index)
{
    float value;
    memcpy(&value, bytes + index * sizeof value, sizeof value);
    return value;
}

static inline uint8_t byte_of_level(float level)
{
    return level > 0 ? (uint8_t)lrintf(level * 255) : 0;
}

/* Field by field, with no loop, which lets a caller keep the point in registers. */
static inline Point cloud_point(const Cloud *cloud, size_t index)
{
    RecordLayout layout = cloud->layout;
    const uint8_t *record = cloud->records + index * record_size(layout);
    const uint8_t *color = record + record_size(layout) - layout.color;
    Point point = {0};
    point.position[0] = float_at(record, 0);
    point.position[1] = float_at(record, 1);
    point.position[2] = float_at(record, 2);
    if (layout.normals) {
        point.normal[0] = float_at(record, 3);
        point.normal[1] = float_at(record, 4);
        point.normal[2] = float_at(record, 5);
    }
    if (layout.color == RECORD_FLOAT_COLOR) {
        point.color[0] = byte_of_level(float_at(color, 0));
        point.color[1] = byte_of_level(float_at(color, 1));
        point.color[2] = byte_of_level(float_at(color, 2));
    } else if (layout.color != RECORD_NO_COLOR) {
        bool reversed = layout.color == RECORD_PACKED_COLOR;
        point.color[0] = color[reversed ? 2 : 0];
        point.color[1] = color[1];
        point.color[2] = color[reversed ? 0 : 2];
    }
    return point;
}

void record_pack(const Point *point, RecordLayout layout, uint8_t *record);
