/* Wavefront OBJ, with a colour from 0 to 1 after each position, as MeshLab and Blender read it. */
#include <stdio.h>

#include "cloud/format.h"
#include "text/words.h"

#define COMMENT "# rgbd2ply"

static Header make_header(const CloudStyle *style, const Cloud *cloud, const Provenance *provenance,
                          bool padded)
{
    Header header = {0};
    header_add(&header, COMMENT "%s%*s\n", provenance_words(provenance).text,
               padded ? header_padding(provenance, cloud->point_count, cloud->face_count) : 0, "");
    header_add(&header, "# vertices%s%s %zu\n", style->normals ? ", normals" : "",
               cloud_type(cloud, ATTRIBUTE_COLOR) ? ", colours" : "", cloud->point_count);
    if (style->mesh)
        header_add(&header, "# faces %zu\n", cloud->face_count);
    if (cloud->stored.count)
        header_add(&header, "# texture coordinates %zu\nmtllib %s\nusemtl scan\n",
                   cloud->stored.count, side_file_name(cloud->stored.path, SIDE_MATERIAL).text);
    header_add(&header, "\n");
    return header;
}

static Header make_material(const char *path)
{
    Header text = {0};
    header_add(&text, MATERIAL_START "newmtl scan\nKa 1 1 1\nKd 1 1 1\nKs 0 0 0\nillum 1\n");
    header_add(&text, "map_Kd %s\n", side_file_name(path, SIDE_IMAGE).text);
    return text;
}

/* In OBJ, v counts from the bottom. */
static size_t wedge_row(const float uv[2], char *row)
{
    return (size_t)sprintf(row, "vt %.7g %.7g\n", uv[0], 1.0 - uv[1]);
}

/* Rounded up, so that a reader which cuts off the fraction gets the byte back too. */
static double level_of(uint8_t byte)
{
    return ceil(byte * 1e6 / UINT8_MAX) / 1e6;
}

static size_t point_as_text(const Point *point, const RecordLayout *layout, char *row)
{
    const float *p = point->position, *n = point->normal;
    const uint8_t *c = point->color;
    int size = sprintf(row, "v %.9g %.9g %.9g", p[0], p[1], p[2]);
    if (layout->attributes[ATTRIBUTE_COLOR].type)
        size += sprintf(row + size, " %g %g %g", level_of(c[0]), level_of(c[1]), level_of(c[2]));
    if (layout->attributes[ATTRIBUTE_NORMAL].type)
        size += sprintf(row + size, "\nvn %.9g %.9g %.9g", n[0], n[1], n[2]);
    row[size++] = '\n';
    return (size_t)size;
}

/* Corners count from 1. */
static size_t face_rows(const Cloud *part, uint32_t first_vertex, const CloudStyle *style,
                        char *rows)
{
    char *row = rows;
    for (const Face *face = part->faces; face < part->faces + part->face_count; face++) {
        uint32_t a = first_vertex + face->corners[0] + 1, b = first_vertex + face->corners[1] + 1,
                 c = first_vertex + face->corners[2] + 1;
        if (part->stored.count) {
            const uint32_t *wedges = part->stored.faces[face - part->faces].corners;
            uint32_t p = wedges[0] + 1, q = wedges[1] + 1, r = wedges[2] + 1;
            row += style->normals
                       ? sprintf(row, "f %u/%u/%u %u/%u/%u %u/%u/%u\n", a, p, a, b, q, b, c, r, c)
                       : sprintf(row, "f %u/%u %u/%u %u/%u\n", a, p, b, q, c, r);
        } else {
            row += style->normals ? sprintf(row, "f %u//%u %u//%u %u//%u\n", a, a, b, b, c, c)
                                  : sprintf(row, "f %u %u %u\n", a, b, c);
        }
    }
    return (size_t)(row - rows);
}

/* OBJ has no magic. Another program's file is known by its first vertex. */
static bool starts_with_vertex(const char *start)
{
    for (const char *line = start; line; line = header_next_line(line)) {
        char keyword[8] = "";
        if (starts_with(line, "v ")) /* NOLINTNEXTLINE: only the number's form counts */
            return sscanf(line, "v %*f %*f %f", &(float){0}) == 1;
        if (strchr("#\r\n", *line))
            continue;
        if (sscanf(line, "%7s", keyword) != 1 || !words_match(keyword, "mtllib|usemtl|o|g|s|vn|vt"))
            break;
    }
    return false;
}

static bool parse_header(const char *start, size_t size, CloudFile *file)
{
    if (!header_has_magic(start, size, COMMENT PROVENANCE_START))
        return starts_with_vertex(start);
    file->is_ours = file->style.ascii = true;
    file->provenance = provenance_parse(start);
    for (const char *line = start; !file->header_size && header_next_line(line);
         line = header_next_line(line)) {
        if (starts_with(line, "# vertices")) {
            file->style.normals = starts_with(line, "# vertices, normals");
            file->has_color =
                memmem(line, strcspn(line, "\n"), "colours", strlen("colours")) != NULL;
            file->min_size += (double)header_last_number(line) * (1 + file->style.normals);
        }
        if (starts_with(line, "# faces")) {
            file->style.mesh = true;
            file->min_size += (double)header_last_number(line);
        }
        if (starts_with(line, "# texture")) {
            file->style.is_textured = file->has_color = true;
            file->min_size += (double)header_last_number(line);
        }
        if (*line == '\n')
            file->header_size = (size_t)(line + 1 - start);
    }
    return true;
}

const CloudFormat obj_format = {.name = "obj",
                                .color_type = TYPE_RGB8,
                                .is_for_meshes = true,
                                .holds_texture = true,
                                .side_files = SIDE_FILE_COUNT,
                                .is_always_text = true,
                                .header = make_header,
                                .point_as_text = point_as_text,
                                .wedge_row = wedge_row,
                                .face_rows = face_rows,
                                .material = make_material,
                                .parse_header = parse_header};
