#include "cloud/ply_read.h"

#include <stdio.h>
#include <stdlib.h>

#include "text/words.h"

enum { FACE_SIZE = 1 + sizeof(Face) };

static size_t type_size(const char *type)
{
    return words_match(type, "char|uchar|int8|uint8")       ? 1
           : words_match(type, "short|ushort|int16|uint16") ? 2
           : words_match(type, "double|float64")            ? 8
                                                            : 4;
}

/* A list is counted as three items, the fewest that a face can have. */
static size_t property_size(const char *line)
{
    char first[16] = "", count[16] = "", item[16] = "";
    sscanf(line, "property %15s %15s %15s", first, count, item);
    return strcmp(first, "list") == 0 ? type_size(count) + 3 * type_size(item) : type_size(first);
}

bool ply_parse_header(const char *start, size_t size, CloudFile *file)
{
    if (!header_has_magic(start, size, "ply\n") && !header_has_magic(start, size, "ply\r"))
        return false;
    double count = 0, rows = 0, bytes = 0;
    for (const char *line = start; !file->header_size && header_next_line(line);
         line = header_next_line(line)) {
        file->style.ascii |= starts_with(line, "format ascii");
        file->style.normals |= starts_with(line, "property float nx");
        file->style.labels |= starts_with(line, "property uint label");
        file->style.mesh |= starts_with(line, "element face");
        file->has_color |= starts_with(line, "property uchar red");
        if (starts_with(line, PLY_COMMENT)) {
            file->is_ours = true;
            file->provenance = provenance_parse(line);
        }
        if (starts_with(line, "element vertex"))
            file->cloud.point_count = header_last_number(line);
        if (starts_with(line, "element face"))
            file->cloud.face_count = header_last_number(line);
        if (starts_with(line, "element ")) {
            count = (double)header_last_number(line);
            rows += count;
        }
        if (starts_with(line, "property "))
            bytes += count * (double)property_size(line);
        if (starts_with(line, "end_header")) {
            file->header_size = (size_t)(header_next_line(line) - start);
            file->min_size = file->style.ascii ? rows : (double)file->header_size + bytes;
        }
    }
    return true;
}

/* Once a number is missing, `*text` is NULL and all numbers are 0. */
static double next_number(const char **text)
{
    char *end = NULL;
    double value = *text ? strtod(*text, &end) : 0;
    *text = end == *text ? NULL : end;
    return value;
}

static uint32_t next_integer(const char **text, uint32_t most)
{
    return (uint32_t)fmin(fmax(next_number(text), 0), most);
}

static bool parse_text_rows(const char *text, const Cloud *cloud, uint8_t *records, Face *faces)
{
    for (size_t i = 0; i < cloud->point_count; i++) {
        Point point = {0};
        for (int k = 0; k < (cloud_type(cloud, ATTRIBUTE_NORMAL) ? 6 : 3); k++)
            (k < 3 ? point.position : point.normal)[k % 3] = (float)next_number(&text);
        for (int k = 0; k < 3 && cloud_has_color(cloud); k++)
            point.color[k] = (uint8_t)next_integer(&text, UINT8_MAX);
        if (cloud_type(cloud, ATTRIBUTE_LABEL))
            point.label = next_integer(&text, UINT32_MAX);
        record_store(&point, &cloud->layout, records + i * cloud->layout.size);
    }
    for (size_t i = 0; i < cloud->face_count; i++) {
        next_number(&text); /* the number of corners */
        for (int k = 0; k < 3; k++)
            faces[i].corners[k] = next_integer(&text, INT32_MAX);
    }
    return text != NULL;
}

static bool fail_damaged(Error *error)
{
    return fail(error, "the cloud is cut short or damaged; send it again");
}

/* Binary records stay where they are. Faces, and records from text, go to `storage`. */
static bool read_rows(const char *body, bool is_text, Cloud *cloud, Bytes *storage, Error *error)
{
    size_t faces_size = cloud->face_count * sizeof(Face);
    size_t records_size = cloud->point_count * cloud->layout.size;
    if (!bytes_allocate(storage, 1 + faces_size + (is_text ? records_size : 0), error))
        return false;
    Face *faces = (Face *)storage->data;
    cloud->faces = faces;
    cloud->records = is_text ? storage->data + faces_size : (const uint8_t *)body;
    if (is_text && !parse_text_rows(body, cloud, storage->data + faces_size, faces))
        return fail_damaged(error);
    for (size_t i = 0; i < cloud->face_count; i++) {
        if (!is_text)
            memcpy(&faces[i], body + records_size + i * FACE_SIZE + 1, sizeof(Face));
        for (int k = 0; k < 3; k++)
            if (faces[i].corners[k] >= cloud->point_count)
                return fail_damaged(error);
    }
    return true;
}

bool ply_read_body(const char *content, size_t size, CloudFile *file, Bytes *storage, Error *error)
{
    bool is_text = file->style.ascii;
    file->cloud.layout = style_layout(&file->style, file->has_color);
    /* In text, each row takes at least two bytes. */
    if (file->header_size == 0 || file->min_size * (is_text ? 2 : 1) > (double)size)
        return fail_damaged(error);
    size_t end = is_text ? file->header_size : (size_t)file->min_size;
    if (memmem(content + end, size - end, "end_header", strlen("end_header")))
        return fail(error,
                    "more than one cloud came; pipe in one, or join the frames with --merge");
    /* Another program may have kept our comment, and added elements or properties. */
    double points = (double)file->cloud.point_count, faces = (double)file->cloud.face_count;
    double our_size =
        is_text ? points + faces
                : (double)file->header_size + points * file->cloud.layout.size + faces * FACE_SIZE;
    if (!file->is_ours || our_size != file->min_size)
        return true;
    return read_rows(content + file->header_size, is_text, &file->cloud, storage, error);
}
