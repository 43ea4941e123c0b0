/*
 * A saved cloud, or a file that an output would replace: what is parsed is consistent, and a PLY
 * that is read gives the same once we have written it again.
 * The input also chooses a style and counts, and the header that we write for them must parse back.
 */
#include <stdlib.h>

#include "check.h"
#include "cloud/inspect.h"
#include "cloud/ply_read.h"
#include "input.h"

static void check_saved(const SavedCloud *saved, size_t size)
{
    const Cloud *cloud = &saved->cloud;
    size_t missing = 0;
    assert(cloud->point_count + cloud->face_count <= size);
    assert(!cloud->grid_width ||
           (size_t)cloud->grid_width * (size_t)cloud->grid_height == cloud->point_count);
    for (size_t i = 0; i < cloud->point_count; i++) {
        Point point = cloud_point(cloud, i);
        const float *p = point.position, *n = point.normal;
        float length = hypotf(hypotf(n[0], n[1]), n[2]);
        missing += isnan(p[0]) != 0;
        assert(isnan(p[0]) || (isfinite(p[0]) && isfinite(p[1]) && isfinite(p[2])));
        assert(isnan(p[0]) || fabsf(length - 1) < 1e-3F || (length == 0 && saved->lacks_normals));
    }
    assert(missing == saved->missing_count);
    for (size_t i = 0; i < 3 * cloud->face_count; i++)
        assert(cloud->faces[i / 3].corners[i % 3] < cloud->point_count);
    for (size_t i = 0; i < saved->image_numbers.size; i++)
        assert(saved->image_numbers.data[i] == NO_IMAGE ||
               saved->image_numbers.data[i] < saved->images.count);
}

static void add(Bytes *file, const void *data, size_t size)
{
    assert(bytes_reserve(file, file->size + size + 1, &(Error){0}));
    *(char *)mempcpy(file->data + file->size, data, size) = '\0';
    file->size += size;
}

static void check_written_again(const SavedCloud *saved, bool as_text)
{
    const Cloud *cloud = &saved->cloud;
    CloudStyle style = {.format = &ply_format, .ascii = as_text, .mesh = true};
    Provenance made = provenance_derive(&saved->provenance, UNITS_M);
    Header header = ply_format.header(&style, cloud, &made, false);
    Bytes file = {0};
    char row[ROW_MAX];
    add(&file, header.text, header.size);
    for (size_t i = 0; i < cloud->point_count; i++) {
        Point point = cloud_point(cloud, i);
        if (as_text)
            add(&file, row, ply_format.point_as_text(&point, &cloud->layout, row));
        else
            add(&file, saved_record(saved, i), cloud->layout.size);
    }
    for (size_t i = 0; i < cloud->face_count; i++)
        add(&file, row,
            ply_format.face_rows(&(Cloud){.face_count = 1, .faces = cloud->faces + i}, 0, &style,
                                 row));
    SavedCloud again = {0};
    assert(ply_read(&file, "again", &again, &(Notes){0}, &(Error){0}));
    assert(again.provenance.is_derived && again.provenance.is_partial == made.is_partial);
    assert(again.cloud.point_count == cloud->point_count);
    assert(again.cloud.face_count == cloud->face_count);
    for (size_t i = 0; i < cloud->point_count; i++) {
        Point a = cloud_point(cloud, i), b = cloud_point(&again.cloud, i);
        for (int k = 0; k < 3; k++)
            assert(a.position[k] == b.position[k] && a.normal[k] == b.normal[k] &&
                   a.color[k] == b.color[k] && a.label == b.label);
    }
    assert(!cloud->face_count ||
           memcmp(again.cloud.faces, cloud->faces, cloud->face_count * sizeof(Face)) == 0);
    saved_free(&again);
    bytes_free(&file);
}

static void check_ply(const char *content, size_t size)
{
    Error error = {0};
    SavedCloud saved = {0};
    Bytes file = {malloc(size + 1), size, size + 1, false};
    assert(file.data);
    memcpy(file.data, content, size + 1);
    if (succeeded(ply_read(&file, "file", &saved, &(Notes){0}, &error), &error)) {
        check_saved(&saved, size);
        assert(saved_crop(&saved, size % 3 ? NULL : &(Bounds){{0}, {9, 9, 9}}, false, &error));
        check_saved(&saved, size);
        check_written_again(&saved, size % 2);
    }
    saved_free(&saved);
    bytes_free(&file);
}

static void check_file(const uint8_t *data, size_t size)
{
    const char *path = input_as_file(data, size);
    CloudFile file;
    if (cloud_inspect(path, &file) && cloud_is_complete(path, &file))
        assert(file.header_size > 0 && file.min_size <= (double)size);

    char *content = calloc(size + 1, 1);
    assert(content);
    memcpy(content, data, size);
    if (cloud_parse_header(content, size, &file)) {
        assert(file.header_size <= size);
        assert(file.min_size >= (file.style.ascii ? 0 : (double)file.header_size));
    }
    check_ply(content, size);
    free(content);
}

/* In CloudFile's measure: lines for text, and else bytes. */
static double measure(const CloudStyle *style, const char *row, size_t size)
{
    double lines = 0;
    for (size_t i = 0; i < size; i++)
        lines += row[i] == '\n';
    return style->ascii ? lines : (double)size;
}

/* What the format's own rows would add up to. */
static double body_size(const CloudStyle *style, const Cloud *cloud)
{
    const CloudFormat *format = style->format;
    char row[ROW_MAX] = "";
    double point = 0, face = 0;
    if (!format->has_faces_only)
        point = measure(style, row,
                        style->ascii ? format->point_as_text(&(Point){0}, &cloud->layout, row)
                                     : cloud->layout.size);
    Cloud one = {.layout = cloud->layout,
                 .face_count = 1,
                 .records = (uint8_t[sizeof(Point)]){0},
                 .faces = &(Face){{0}}};
    if (style->mesh)
        face = measure(style, row, format->face_rows(&one, 0, style, row));
    return (double)cloud->point_count * point + (double)cloud->face_count * face +
           (style->ascii && format->text_footer);
}

typedef struct {
    uint8_t format, flags;
    uint16_t points, faces;
    uint32_t options, cameras;
    float bounds[6];
} Choice;

static void check_round_trip(const Choice *choice)
{
    size_t formats = 1;
    while (cloud_formats[formats])
        formats++;
    CloudStyle style, asked = {.format = cloud_formats[choice->format % formats],
                               .ascii = choice->flags & 1,
                               .normals = choice->flags & 2,
                               .labels = choice->flags & 4,
                               .mesh = choice->flags & 8};
    if (!style_for_path(&asked, NULL, &style, &(Error){0}))
        return;
    const CloudFormat *format = style.format;
    bool has_color = choice->flags & 16 || format_is_8d(format), padded = choice->flags & 32;
    Cloud cloud = {.layout = style_layout(&style, has_color),
                   .point_count = choice->points + 1U,
                   .face_count = style.mesh ? choice->faces : 0};
    memcpy(&cloud.bounds, choice->bounds, sizeof cloud.bounds);
    if (format->excess_in && format->excess_in(&cloud))
        return;
    Provenance made = {.is_known = true,
                       .options = choice->options,
                       .cameras = choice->cameras,
                       .is_partial = choice->flags & 64,
                       .upright_from_output = transform_identity()};
    Header header = format->header(&style, &cloud, &made, padded);
    CloudFile file;
    assert(header.size > 0 && cloud_parse_header(header.text, header.size, &file));
    assert(file.is_ours && file.style.format == format && file.header_size == header.size);
    assert(file.style.ascii == style.ascii && file.style.mesh == style.mesh);
    assert(format->has_faces_only ||
           style_columns(&file.style, file.has_color) == style_columns(&style, has_color));
    assert(file.min_size == (style.ascii ? 0 : (double)header.size) + body_size(&style, &cloud));
    assert(file.provenance.is_partial == made.is_partial);
    assert(format->provenance_in_xattr ||
           (file.provenance.options == made.options && file.provenance.cameras == made.cameras));

    /* A merge writes this header first, and the other over it. */
    made.is_partial = false;
    assert(!padded || format->header(&style, &(Cloud){.layout = cloud.layout}, &made, true).size ==
                          header.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Choice choice = {0};
    memcpy(&choice, data, size < sizeof choice ? size : sizeof choice);
    check_file(data, size);
    check_round_trip(&choice);
    return 0;
}
