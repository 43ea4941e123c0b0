#include "cloud/formats.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

#include "base/path.h"

enum { COUNT_DIGITS = 20, NPY_HEADER_SIZE = 128 };

const char *format_name(CloudFormat format)
{
    static const char *const names[FORMAT_COUNT] = {"ply", "pcd", "npy"};
    return names[format];
}

CloudFormat format_of_path(const char *path)
{
    const char *suffix = path_suffix(path);
    for (CloudFormat format = 0; *suffix && format < FORMAT_COUNT; format++)
        if (strcasecmp(suffix + 1, format_name(format)) == 0)
            return format;
    return FORMAT_PLY;
}

RecordLayout format_layout(const CloudStyle *style, bool has_color)
{
    static const RecordColor colors[FORMAT_COUNT] = {RECORD_BYTE_COLOR, RECORD_PACKED_COLOR,
                                                     RECORD_FLOAT_COLOR};
    return (RecordLayout){style->normals, has_color ? colors[style->format] : RECORD_NO_COLOR};
}

PRINTF_LIKE(2, 3) static void add(Header *header, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    header->size += (size_t)vsnprintf(header->text + header->size, HEADER_MAX - header->size,
                                      format, arguments);
    va_end(arguments);
}

/* The spaces that a comment needs to make up for what the stamp and two counts lack. */
static int padding(bool padded, const Provenance *provenance, size_t first, size_t second)
{
    int used = snprintf(NULL, 0, "%s%zu%zu", provenance_words(provenance).text, first, second);
    return padded ? PROVENANCE_WORDS_MAX + 2 * COUNT_DIGITS - used : 0;
}

static void add_ply(Header *header, const CloudStyle *style, const Cloud *cloud,
                    const Provenance *provenance, bool padded)
{
    add(header, "ply\nformat %s 1.0\n", style->ascii ? "ascii" : "binary_little_endian");
    add(header, PLY_COMMENT "%s%s%*s\n", provenance_words(provenance).text,
        provenance_view(provenance).text,
        padding(padded, provenance, cloud->point_count, cloud->face_count), "");
    if (cloud->grid_width)
        add(header, "obj_info num_cols %d\nobj_info num_rows %d\n", cloud->grid_width,
            cloud->grid_height);
    add(header, "element vertex %zu\n", cloud->point_count);
    add(header, "property float x\nproperty float y\nproperty float z\n");
    if (cloud->layout.normals)
        add(header, "property float nx\nproperty float ny\nproperty float nz\n");
    if (cloud->layout.color)
        add(header, "property uchar red\nproperty uchar green\nproperty uchar blue\n");
    if (style->mesh)
        add(header, "element face %zu\nproperty list uchar int vertex_indices\n",
            cloud->face_count);
    add(header, "end_header\n");
}

static void add_pcd_line(Header *header, const char *key, const char *each, const char *color,
                         RecordLayout layout)
{
    add(header, "%s", key);
    for (int i = 0; i < (layout.normals ? 6 : 3); i++)
        add(header, " %s", each);
    add(header, "%s%s\n", layout.color ? " " : "", layout.color ? color : "");
}

static void add_pcd(Header *header, const CloudStyle *style, const Cloud *cloud,
                    const Provenance *provenance, bool padded)
{
    RecordLayout layout = cloud->layout;
    size_t count = cloud->point_count;
    add(header, PCD_COMMENT "%s%*s\nVERSION 0.7\n", provenance_words(provenance).text,
        padding(padded, provenance, count, count), "");
    add(header, "FIELDS x y z%s%s\n", layout.normals ? " normal_x normal_y normal_z" : "",
        layout.color ? " rgb" : "");
    add_pcd_line(header, "SIZE", "4", "4", layout);
    /* As PCL does: packed colour poses as a float, except in text, where its bits would be lost. */
    add_pcd_line(header, "TYPE", "F", style->ascii ? "U" : "F", layout);
    add_pcd_line(header, "COUNT", "1", "1", layout);
    add(header, "WIDTH %zu\nHEIGHT %d\n", cloud->grid_width ? (size_t)cloud->grid_width : count,
        cloud->grid_width ? cloud->grid_height : 1);
    add(header, "VIEWPOINT 0 0 0 1 0 0 0\nPOINTS %zu\nDATA %s\n", count,
        style->ascii ? "ascii" : "binary");
}

Header format_array_header(size_t first, size_t second, size_t third)
{
    Header header = {0};
    add(&header, "\x93NUMPY%c%c%c%c", 1, 0, NPY_HEADER_SIZE - 10, 0);
    add(&header, "{'descr': '<f4', 'fortran_order': False, 'shape': (%zu, %zu", first, second);
    if (third)
        add(&header, ", %zu", third);
    add(&header, "), }");
    add(&header, "%*s\n", NPY_HEADER_SIZE - 1 - (int)header.size, "");
    return header;
}

Header format_header(const CloudStyle *style, const Cloud *cloud, const Provenance *provenance,
                     bool padded)
{
    size_t columns = record_size(cloud->layout) / sizeof(float);
    if (style->format == FORMAT_NPY && cloud->grid_width)
        return format_array_header((size_t)cloud->grid_height, (size_t)cloud->grid_width, columns);
    Header header = {0};
    if (style->format != FORMAT_NPY) {
        (style->format == FORMAT_PLY ? add_ply : add_pcd)(&header, style, cloud, provenance,
                                                          padded);
        return header;
    }
    /* Not every reader takes a Python comment, so only a file that must not pass gets one. */
    static const char remark[] = "# partial\n";
    header = format_array_header(cloud->point_count, columns, 0);
    if (provenance->is_partial)
        memcpy(header.text + header.size - (sizeof remark - 1), remark, sizeof remark);
    return header;
}

size_t format_point_row(const Point *point, RecordLayout layout, char *row)
{
    /* Nine digits bring every float back exactly. The program never leaves the "C" locale. */
    const float *p = point->position, *n = point->normal;
    const uint8_t *c = point->color;
    int size = sprintf(row, "%.9g %.9g %.9g", p[0], p[1], p[2]);
    if (layout.normals)
        size += sprintf(row + size, " %.9g %.9g %.9g", n[0], n[1], n[2]);
    if (layout.color == RECORD_PACKED_COLOR)
        size += sprintf(row + size, " %d", c[0] << 16 | c[1] << 8 | c[2]);
    else if (layout.color)
        size += sprintf(row + size, " %d %d %d", c[0], c[1], c[2]);
    row[size++] = '\n';
    return (size_t)size;
}

size_t format_face_row(const int32_t corners[3], char *row)
{
    return (size_t)sprintf(row, "3 %d %d %d\n", corners[0], corners[1], corners[2]);
}
