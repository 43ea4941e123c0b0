#include "cloud/cloud.h"

RecordLayout record_layout(bool normals, AttributeType color, AttributeType label)
{
    static const unsigned sizes[] = {[TYPE_FLOAT3] = 12, [TYPE_RGB8] = 3,  [TYPE_BGR0] = 4,
                                     [TYPE_UINT] = 4,    [TYPE_FLOAT] = 4, [TYPE_FLOAT4] = 16};
    const AttributeType types[ATTRIBUTE_COUNT] = {
        [ATTRIBUTE_POSITION] = color == TYPE_FLOAT4 ? TYPE_FLOAT4 : TYPE_FLOAT3,
        [ATTRIBUTE_NORMAL] = normals ? TYPE_FLOAT3 : TYPE_ABSENT,
        [ATTRIBUTE_COLOR] = color,
        [ATTRIBUTE_LABEL] = label,
    };
    RecordLayout layout = {0};
    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        layout.attributes[i] = (Attribute){.type = types[i], .offset = layout.size};
        layout.size += sizes[types[i]];
    }
    return layout;
}

Cloud cloud_of_mesh(const Mesh *mesh)
{
    return (Cloud){.layout = record_layout(false, TYPE_ABSENT, TYPE_ABSENT),
                   .point_count = mesh->vertex_count,
                   .face_count = mesh->face_count,
                   .records = (const uint8_t *)mesh->positions,
                   .normals = mesh->normals,
                   .colors = mesh->colors,
                   .faces = mesh->faces,
                   .texture = mesh->texture};
}

void record_store(const Point *point, const RecordLayout *layout, uint8_t *record)
{
    unsigned words[RECORD_WORDS_MAX] = {0};
    record_pack(point, isnan(point->position[0]), layout, words);
    memcpy(record, words, layout->size);
}

void bounds_add(Bounds *bounds, bool is_first, const float position[3])
{
    for (int axis = 0; axis < 3; axis++) {
        if (is_first || position[axis] < bounds->least[axis] || isnan(position[axis]))
            bounds->least[axis] = position[axis];
        if (is_first || position[axis] > bounds->most[axis])
            bounds->most[axis] = position[axis];
    }
}
