#include "cloud/inspect.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/file.h"
#include "base/words.h"

enum { PEEK_SIZE = 1 << 13 };

/* NULL if this line is not ended. */
static const char *next_line(const char *line)
{
    const char *end = strchr(line, '\n');
    return end ? end + 1 : NULL;
}

static size_t last_number(const char *line)
{
    const char *space = memrchr(line, ' ', strcspn(line, "\n"));
    return space ? strtoul(space, NULL, 10) : 0;
}

static size_t ply_type_size(const char *type)
{
    return words_match(type, "char|uchar|int8|uint8")       ? 1
           : words_match(type, "short|ushort|int16|uint16") ? 2
           : words_match(type, "double|float64")            ? 8
                                                            : 4;
}

/* A list is taken to hold a triangle, the least that a face can be. */
static size_t ply_property_size(const char *line)
{
    char first[16] = "", count[16] = "", item[16] = "";
    sscanf(line, "property %15s %15s %15s", first, count, item);
    return strcmp(first, "list") == 0 ? ply_type_size(count) + 3 * ply_type_size(item)
                                      : ply_type_size(first);
}

static void parse_ply(const char *start, CloudFile *file)
{
    double count = 0, rows = 0, bytes = 0;
    for (const char *line = start; next_line(line); line = next_line(line)) {
        file->style.ascii |= starts_with(line, "format ascii");
        file->style.normals |= starts_with(line, "property float nx");
        file->style.mesh |= starts_with(line, "element face");
        if (starts_with(line, PLY_COMMENT)) {
            file->is_ours = true;
            file->provenance = provenance_parse(line);
        }
        if (starts_with(line, "property uchar red"))
            file->cloud.layout.color = RECORD_BYTE_COLOR;
        if (starts_with(line, "element vertex"))
            file->cloud.point_count = last_number(line);
        if (starts_with(line, "element face"))
            file->cloud.face_count = last_number(line);
        if (starts_with(line, "element "))
            rows += count = (double)last_number(line);
        if (starts_with(line, "property "))
            bytes += count * (double)ply_property_size(line);
        if (starts_with(line, "end_header")) {
            file->header_size = (size_t)(next_line(line) - start);
            file->least_size = file->style.ascii ? rows : (double)file->header_size + bytes;
            return;
        }
    }
}

static double sum_of_numbers(const char *line)
{
    double sum = 0;
    for (char *at = strchr(line, ' '), *end; at && *at == ' '; at = end == at ? NULL : end)
        sum += (double)strtoul(at, &end, 10);
    return sum;
}

static void parse_pcd(const char *start, CloudFile *file)
{
    double record = 0;
    file->is_ours = starts_with(start, PCD_COMMENT);
    file->provenance = provenance_parse(file->is_ours ? start : "");
    for (const char *line = start; next_line(line); line = next_line(line)) {
        size_t length = strcspn(line, "\n");
        if (starts_with(line, "FIELDS")) {
            file->style.normals = memmem(line, length, "normal_x", 8) != NULL;
            file->cloud.layout.color =
                memmem(line, length, "rgb", 3) ? RECORD_PACKED_COLOR : RECORD_NO_COLOR;
        }
        if (starts_with(line, "SIZE"))
            record = sum_of_numbers(line);
        if (starts_with(line, "POINTS"))
            file->cloud.point_count = last_number(line);
        if (starts_with(line, "DATA")) {
            double count = starts_with(line, "DATA binary_c") ? 0 : (double)file->cloud.point_count;
            file->style.ascii = starts_with(line, "DATA ascii");
            file->header_size = (size_t)(next_line(line) - start);
            file->least_size =
                file->style.ascii ? count : (double)file->header_size + count * record;
            return;
        }
    }
}

/* Floats in rows of 3, 6 or 9 are points. Any other array may be an image. */
static bool parse_npy(const char *start, size_t size, CloudFile *file)
{
    enum { LEAD = 10, OUR_SIZE = 128 };
    const char *header = size > LEAD ? start + LEAD : "", *shape = strstr(header, "'shape': (");
    if (!next_line(header))
        return size < OUR_SIZE;
    const char *type = strstr(header, "'<f");
    double items = 1, last = 0;
    int sides = 0;
    for (char *at = shape ? strchr(shape, '(') : NULL;
         at && strspn(at, "(, ") && at[strspn(at, "(, ")] != ')'; sides++)
        items *= last = (double)strtoul(at + strspn(at, "(, "), &at, 10);
    file->header_size = (size_t)(next_line(header) - start);
    file->least_size = (double)file->header_size + items * (type ? type[3] - '0' : 0);
    file->is_ours = true; /* or as good as: NumPy writes the same header */
    file->provenance = provenance_parse(header);
    file->columns = last == 9 ? 9 : last == 6 ? 6 : 3;
    /* We write float32. Another program's doubles are points too, unless they are a matrix. */
    return type && (type[3] == '4' || items > 16) && (sides == 2 || sides == 3) &&
           (last == 3 || last == 6 || last == 9);
}

/* Also where the file ends inside the magic. */
static bool has_magic(const char *start, size_t size, const char *magic)
{
    return size > 0 && strncmp(start, magic, size < strlen(magic) ? size : strlen(magic)) == 0;
}

bool cloud_parse_header(const char *start, size_t size, CloudFile *file)
{
    *file = (CloudFile){0};
    if (has_magic(start, size, "ply\n") || has_magic(start, size, "ply\r")) {
        file->style.format = FORMAT_PLY;
        parse_ply(start, file);
    } else if (has_magic(start, size, "# .PCD") || starts_with(start, "VERSION .7") ||
               starts_with(start, "VERSION 0.7")) {
        file->style.format = FORMAT_PCD;
        parse_pcd(start, file);
    } else {
        file->style.format = FORMAT_NPY;
        return has_magic(start, size, "\x93NUMPY") && parse_npy(start, size, file);
    }
    file->cloud.layout.normals = file->style.normals;
    file->columns = 3 + 3U * file->style.normals + (file->cloud.layout.color ? 3 : 0);
    return true;
}

bool cloud_inspect(const char *path, CloudFile *file)
{
    char start[PEEK_SIZE];
    if (!cloud_parse_header(start, file_peek(path, start, sizeof start), file))
        return false;
    ProvenanceText words = {""};
    if (file->style.format == FORMAT_NPY &&
        getxattr(path, NPY_ATTRIBUTE, words.text, sizeof words.text - 1) > 0)
        file->provenance = provenance_parse(words.text);
    return true;
}

static double count_lines(const char *path, const CloudFile *file)
{
    FILE *stream = fopen(path, "re");
    double lines = 0;
    int last = '\n';
    if (stream && fseek(stream, (long)file->header_size, SEEK_SET) == 0)
        for (int byte; (byte = getc_unlocked(stream)) != EOF; last = byte)
            lines += byte == '\n';
    lines += last != '\n' && !file->is_ours; /* we end every line, but others may not */
    if (stream)
        fclose(stream);
    return lines;
}

bool cloud_is_whole(const char *path, const CloudFile *file)
{
    struct stat status;
    return file->header_size > 0 && stat(path, &status) == 0 &&
           (file->style.ascii ? count_lines(path, file) : (double)status.st_size) >=
               file->least_size;
}
