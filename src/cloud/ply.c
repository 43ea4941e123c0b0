/* PLY: little-endian binary, or text. */
#include <stdio.h>

#include "cloud/ply_header.h"

/* A binary face is a byte that counts its corners, then their indices. */
enum { FACE_SIZE = 1 + sizeof(Face) };

static const char *const properties[ATTRIBUTE_COUNT] = {
    [ATTRIBUTE_POSITION] = "property float x\nproperty float y\nproperty float z\n",
    [ATTRIBUTE_NORMAL] = "property float nx\nproperty float ny\nproperty float nz\n",
    [ATTRIBUTE_COLOR] = "property uchar red\nproperty uchar green\nproperty uchar blue\n",
    [ATTRIBUTE_LABEL] = "property uint label\n",
};

static Header make_header(const CloudStyle *style, const Cloud *cloud, const Provenance *provenance,
                          bool padded)
{
    Header header = {0};
    header_add(&header, "ply\nformat %s 1.0\n", style->ascii ? "ascii" : "binary_little_endian");
    header_add(&header, PLY_COMMENT "%s%s%*s\n", provenance_words(provenance).text,
               provenance_view(provenance).text,
               padded ? header_padding(provenance, cloud->point_count, cloud->face_count) : 0, "");
    if (cloud->stored.count)
        header_add(&header, "comment TextureFile %s\n",
                   side_file_name(cloud->stored.path, SIDE_IMAGE).text);
    if (cloud->grid_width)
        header_add(&header, "obj_info num_cols %d\nobj_info num_rows %d\n", cloud->grid_width,
                   cloud->grid_height);
    header_add(&header, "element vertex %zu\n", cloud->point_count);
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        if (cloud_type(cloud, i))
            header_add(&header, "%s", properties[i]);
    if (style->mesh)
        header_add(&header, "element face %zu\nproperty list uchar int vertex_indices\n",
                   cloud->face_count);
    if (cloud->stored.count)
        header_add(&header, "property list uchar float texcoord\n");
    header_add(&header, "end_header\n");
    return header;
}

/* Continues a face's row, or in text replaces its ending. In PLY, v counts from the bottom. */
static char *add_texcoords(char *row, const StoredTexture *stored, const Face *wedges, bool ascii)
{
    float values[6];
    for (int i = 0; i < 6; i++) {
        const float *uv = stored->uvs[wedges->corners[i / 2]];
        values[i] = i % 2 ? 1 - uv[1] : uv[0];
    }
    if (ascii)
        return row - 1 +
               sprintf(row - 1, " 6 %.9g %.9g %.9g %.9g %.9g %.9g\n", values[0], values[1],
                       values[2], values[3], values[4], values[5]);
    *row = COUNT_OF(values);
    return mempcpy(row + 1, values, sizeof values);
}

static size_t face_rows(const Cloud *part, uint32_t first_vertex, const CloudStyle *style,
                        char *rows)
{
    char *row = rows;
    for (const Face *face = part->faces; face < part->faces + part->face_count; face++) {
        uint32_t a = first_vertex + face->corners[0], b = first_vertex + face->corners[1],
                 c = first_vertex + face->corners[2];
        if (style->ascii) {
            row += sprintf(row, "3 %u %u %u\n", a, b, c);
        } else {
            *row = 3;
            memcpy(row + 1, &a, 4);
            memcpy(row + 5, &b, 4);
            memcpy(row + 9, &c, 4);
            row += FACE_SIZE;
        }
        if (part->stored.count)
            row = add_texcoords(row, &part->stored, part->stored.faces + (face - part->faces),
                                style->ascii);
    }
    return (size_t)(row - rows);
}

const CloudFormat ply_format = {.name = "ply",
                                .color_type = TYPE_RGB8,
                                .label_type = TYPE_UINT,
                                .holds_texture = true,
                                .side_files = 1,
                                .header = make_header,
                                .point_as_text = point_as_numbers,
                                .face_rows = face_rows,
                                .parse_header = ply_parse_header};
