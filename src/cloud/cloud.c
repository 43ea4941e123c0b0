#include "cloud/cloud.h"

#include <math.h>

void record_pack(const Point *point, RecordLayout layout, uint8_t *record)
{
    memcpy(record, point->position, sizeof point->position);
    if (layout.normals)
        memcpy(record + sizeof point->position, point->normal, sizeof point->normal);

    uint8_t *color = record + record_size(layout) - layout.color;
    const uint8_t *rgb = point->color;
    if (layout.color == RECORD_BYTE_COLOR)
        memcpy(color, rgb, 3);
    if (layout.color == RECORD_PACKED_COLOR)
        memcpy(color, (uint8_t[]){rgb[2], rgb[1], rgb[0], 0}, 4);
    for (size_t i = 0; i < 3 && layout.color == RECORD_FLOAT_COLOR; i++) {
        float level = isnan(point->position[0]) ? NAN : (float)rgb[i] / 255;
        memcpy(color + i * sizeof level, &level, sizeof level);
    }
}
