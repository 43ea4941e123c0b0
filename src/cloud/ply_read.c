#include "cloud/ply_read.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/vector.h"
#include "cloud/inspect.h"
#include "cloud/ply_values.h"
#include "cloud/polygon.h"
#include "text/number.h"

#define EXPORT_AGAIN "copy or export it again"

/* In metres: how far floats may move a coordinate. */
#define ROUNDING_MAX 0.002
/* Colours that have fractions run to 1, or a few times that in highlights; or else to 255. */
#define UNIT_COLOR_MAX 8

typedef struct {
    PlyHeader header;
    PlyValues in;
    SavedCloud *saved;
    double row[PLY_ROLE_COUNT];
    Bytes lists[2]; /* the row's corners and their places in the texture, as doubles */
    Bytes levels;   /* the colours as floats, until their range is known; empty for plain bytes */
    bool may_round, is_point, has_point, has_bad_label, has_alpha, has_lines;
    double shift[3], rounding;
} Reader;

static bool read_list(Reader *reader, const PlyProperty *property, Error *error)
{
    PlyValues *in = &reader->in;
    double length = ply_next_value(in, property->count_type);
    if (!(length >= 0 && length <= (double)(in->end - in->at)) || length != (double)(size_t)length)
        length = ply_fail(in, "is cut short, or has a list of an impossible length");
    Bytes *list = &reader->lists[property->role == PLY_CORNER_UVS];
    size_t count = (size_t)length, size = count * sizeof(double);
    if (property->role && size > list->capacity && !bytes_reserve(list, size, error))
        return false;
    list->size = property->role ? size : list->size;
    for (size_t i = 0; i < count; i++) {
        double value = ply_next_value(in, property->type);
        if (property->role)
            ((double *)list->data)[i] = value;
    }
    return true;
}

/* PCL packs a colour into the bits of a float, and as text prints either that or the integer. */
static void unpack_color(double packed, bool is_float, double color[3])
{
    uint32_t bits = as_uint((float)packed);
    if (number_is_integer(packed, is_float ? 0 : INT32_MIN, UINT32_MAX))
        bits = (uint32_t)(int64_t)packed;
    for (int k = 0; k < 3; k++)
        color[k] = bits >> (16 - 8 * k) & UINT8_MAX;
}

static void take_position(Reader *reader, uint8_t *record)
{
    double metres[3], *stored = reader->row + PLY_POSITION;
    double units = units_per_metre(reader->header.provenance.units);
    for (int k = 0; k < 3; k++)
        metres[k] = units == 1 ? stored[k] : stored[k] / units;
    reader->is_point = isfinite(metres[0] + metres[1] + metres[2]);
    if (reader->is_point && !reader->has_point && reader->may_round)
        provenance_choose_origin(metres, reader->shift);
    reader->has_point |= reader->is_point;
    for (size_t k = 0; k < 3; k++) {
        float value = reader->is_point ? (float)(metres[k] - reader->shift[k]) : NAN;
        double rounding = fabs(value - (metres[k] - reader->shift[k]));
        reader->rounding = rounding > reader->rounding ? rounding : reader->rounding;
        memcpy(record + k * sizeof value, &value, sizeof value);
    }
}

static void take_vertex(Reader *reader, size_t index)
{
    SavedCloud *saved = reader->saved;
    PlyProperty *const *roles = reader->header.roles;
    const Attribute *attributes = saved->cloud.layout.attributes;
    double *row = reader->row;
    uint8_t *record = saved_record(saved, index);
    take_position(reader, record);
    for (size_t k = 0; k < 3 && roles[PLY_NORMAL]; k++)
        memcpy(record + attributes[ATTRIBUTE_NORMAL].offset + k * sizeof(float),
               &(float){(float)row[PLY_NORMAL + k]}, sizeof(float));
    if (roles[PLY_PACKED_COLOR])
        unpack_color(row[PLY_PACKED_COLOR], roles[PLY_PACKED_COLOR]->type.kind == STORED_FLOAT,
                     row + PLY_COLOR);
    for (size_t k = 0; k < 3 && attributes[ATTRIBUTE_COLOR].type; k++)
        if (reader->levels.size)
            ((float(*)[3])reader->levels.data)[index][k] = (float)row[PLY_COLOR + k];
        else
            record[attributes[ATTRIBUTE_COLOR].offset + k] = (uint8_t)row[PLY_COLOR + k];
    if (roles[PLY_LABEL]) {
        bool fits = number_is_integer(row[PLY_LABEL], 0, UINT32_MAX);
        uint32_t label = fits ? (uint32_t)row[PLY_LABEL] : 0;
        memcpy(record + attributes[ATTRIBUTE_LABEL].offset, &label, sizeof label);
        reader->has_bad_label |= !fits && reader->is_point;
    }
    double alpha = row[PLY_ALPHA];
    reader->has_alpha |= alpha != 1 && alpha != UINT8_MAX && alpha != UINT16_MAX;
    if (roles[PLY_U])
        memcpy(saved->point_uvs.data + index * sizeof(float[2]),
               (float[]){(float)row[PLY_U], (float)(1 - row[PLY_V])}, sizeof(float[2]));
}

static bool append(Bytes *bytes, const void *item, size_t size, Error *error)
{
    if (bytes->size + size > bytes->capacity &&
        !bytes_reserve(bytes, 2 * bytes->size + size, error))
        return false;
    memcpy(bytes->data + bytes->size, item, size);
    bytes->size += size;
    return true;
}

static bool take_face(Reader *reader, Error *error)
{
    SavedCloud *saved = reader->saved;
    const double *listed = (double *)reader->lists[0].data, *uvs = (double *)reader->lists[1].data;
    size_t count = reader->lists[0].size / sizeof *listed;
    uint32_t corners[POLYGON_CORNERS_MAX];
    if (count > POLYGON_CORNERS_MAX)
        return fail(error,
                    "a face has over %d corners; triangulate it in the program that wrote it",
                    POLYGON_CORNERS_MAX);
    for (size_t i = 0; i < count; i++) {
        bool is_within = listed[i] >= 0 && listed[i] < (double)saved->cloud.point_count;
        corners[i] = is_within ? (uint32_t)listed[i] : 0;
        if (!is_within || corners[i] != listed[i])
            ply_fail(&reader->in, "has a corner that is no vertex");
    }
    reader->has_lines |= count < 3;
    if (count < 3 || reader->in.problem)
        return true;
    Face triangles[POLYGON_CORNERS_MAX];
    triangles[0] = (Face){{0, 1, 2}};
    if (count > 3)
        polygon_triangulate(&saved->cloud, corners, count, triangles);
    double image = reader->row[PLY_IMAGE_NUMBER];
    bool is_painted = reader->lists[1].size == 2 * reader->lists[0].size &&
                      number_is_integer(image, 0, (double)reader->header.image_count - 1);
    uint8_t number = is_painted ? (uint8_t)image : NO_IMAGE;
    for (size_t i = 0; i < count - 2; i++) {
        Face face;
        FaceUvs places = {0};
        for (int k = 0; k < 3; k++) {
            size_t corner = triangles[i].corners[k];
            face.corners[k] = corners[corner];
            places.corners[k][0] = is_painted ? (float)uvs[2 * corner] : 0;
            places.corners[k][1] = is_painted ? (float)(1 - uvs[2 * corner + 1]) : 0;
        }
        if (!append(&saved->faces, &face, sizeof face, error) ||
            (reader->header.roles[PLY_CORNER_UVS] &&
             !(append(&saved->uvs, &places, sizeof places, error) &&
               append(&saved->image_numbers, &number, 1, error))))
            return false;
    }
    return true;
}

/* Most binary meshes hold only triangles, which are a byte and a Face. Copies those that lead. */
static bool copy_triangles(Reader *reader, size_t *count, Error *error)
{
    const PlyElement *element = reader->header.faces;
    const PlyProperty *list = element->first;
    PlyValues *in = &reader->in;
    Bytes *faces = &reader->saved->faces;
    if (element->end != list + 1 || list->role != PLY_CORNERS || list->count_type.size != 1 ||
        list->type.size != 4 || list->type.kind == STORED_FLOAT || list->type.is_swapped ||
        in->is_text)
        return true;
    size_t most = MIN(element->count, (size_t)(in->end - in->at) / (1 + sizeof(Face)));
    if (!bytes_reserve(faces, most * sizeof(Face), error))
        return false;
    for (; *count < most && *in->at == 3; ++*count, in->at += 1 + sizeof(Face)) {
        Face face;
        memcpy(&face, in->at + 1, sizeof face);
        if (MAX(MAX(face.corners[0], face.corners[1]), face.corners[2]) >=
            reader->saved->cloud.point_count)
            break;
        ((Face *)faces->data)[*count] = face;
    }
    faces->size = *count * sizeof(Face);
    return true;
}

static bool read_rows(Reader *reader, const PlyElement *element, bool takes_faces, Error *error)
{
    PlyValues *in = &reader->in;
    size_t first = 0;
    if (takes_faces && !copy_triangles(reader, &first, error))
        return false;
    for (size_t i = first; i < element->count && element->first < element->end; i++) {
        for (const PlyProperty *property = element->first; property < element->end; property++)
            if (!property->count_type.size)
                reader->row[property->role] = ply_next_value(in, property->type);
            else if (!read_list(reader, property, error))
                return false;
        ply_end_row(in);
        if (element == reader->header.vertices)
            take_vertex(reader, i);
        else if (takes_faces && !take_face(reader, error))
            return false;
        if (in->problem)
            return fail(error, "damaged: %.*s %zu of %zu %s; " EXPORT_AGAIN,
                        (int)element->name.length, element->name.start, i + 1, element->count,
                        in->problem);
    }
    return true;
}

/* True if the vertices are records already, as in our own binary files. */
static bool holds_records(const PlyHeader *header, const RecordLayout *layout)
{
    size_t size = 0;
    PlyRole last = PLY_UNUSED;
    for (const PlyProperty *each = header->vertices->first; each < header->vertices->end; each++) {
        bool is_byte = each->role >= PLY_COLOR && each->role < PLY_LABEL;
        if (each->role <= last || each->role > PLY_LABEL || each->type.size != (is_byte ? 1 : 4) ||
            each->type.kind != (each->role < PLY_COLOR ? STORED_FLOAT : STORED_UNSIGNED))
            return false;
        last = each->role;
        size += each->type.size;
    }
    return size == layout->size && !header->is_text && !header->is_swapped &&
           header->vertices == header->elements && header->provenance.units <= UNITS_M;
}

/* Programs put 8-bit colours into any type, so the values tell the range. */
static bool scale_colors(Reader *reader, Error *error)
{
    const float *levels = (float *)reader->levels.data;
    StoredType type = reader->header.roles[PLY_COLOR]->type;
    size_t count = reader->levels.size / sizeof *levels;
    float most = 0;
    bool has_fractions = type.kind == STORED_FLOAT;
    for (size_t i = 0; i < count; i++) {
        most = levels[i] > most ? levels[i] : most;
        has_fractions |= levels[i] > 0 && levels[i] < 1;
    }
    float white = has_fractions && most <= UNIT_COLOR_MAX   ? 1.0F
                  : most <= UINT8_MAX + 1 || type.size == 1 ? (float)UINT8_MAX
                                                            : (float)UINT16_MAX;
    if (most > (white > 1 ? white + 1 : UNIT_COLOR_MAX))
        return fail(error, "damaged: it has a colour of %g, and white is %g; " EXPORT_AGAIN, most,
                    white);
    size_t offset = reader->saved->cloud.layout.attributes[ATTRIBUTE_COLOR].offset;
    for (size_t i = 0; i < count; i++)
        saved_record(reader->saved, i / 3)[offset + i % 3] =
            levels[i] > white ? UINT8_MAX : byte_of_level(levels[i] / white);
    return true;
}

static bool check_header(const PlyHeader *header, const Bytes *content, Error *error)
{
    if (header->bad_line)
        return fail(error, "damaged: line %zu of its header is not valid PLY; " EXPORT_AGAIN,
                    header->bad_line);
    if (!header->size && memmem(content->data, content->size, "end_header", strlen("end_header")))
        return fail(error, "damaged: its header holds a NUL, or lacks line feeds; " EXPORT_AGAIN);
    if (!header->size)
        return fail(error, "cut short: no line of its header says end_header; " EXPORT_AGAIN);
    if (!header->roles[PLY_POSITION])
        return fail(error, "it has no vertices with x, y and z; export a cloud or a mesh");
    /* Each value takes a byte or more, so no count can make us allocate far beyond the file. */
    double values = 0;
    for (const PlyElement *each = header->elements; each < header->elements + header->element_count;
         each++)
        values += (double)each->count * (double)(each->end - each->first);
    if (values > (double)(content->size - header->size))
        return fail(error, "cut short: its header promises more than it holds; " EXPORT_AGAIN);
    if (header->is_text && header->is_ours && content->data[content->size - 1] != '\n')
        return fail(error, "cut short: its last line has no end; " EXPORT_AGAIN);
    return header->vertices->count <= INT32_MAX ||
           fail(error, "it has over 2^31 vertices; split it in the program that wrote it");
}

/* Decides which properties are used and how, and makes room for the vertices. */
static bool prepare(Reader *reader, Error *error)
{
    PlyHeader *header = &reader->header;
    SavedCloud *saved = reader->saved;
    PlyProperty *const *roles = header->roles;
    if (!header->image_count || roles[PLY_CORNER_UVS])
        ply_header_forget(header, PLY_U, 2);
    if (!header->image_count)
        ply_header_forget(header, PLY_CORNER_UVS, 1);
    if (roles[PLY_COLOR] || (roles[PLY_PACKED_COLOR] && roles[PLY_PACKED_COLOR]->type.size != 4))
        ply_header_forget(header, PLY_PACKED_COLOR, 1);
    if (roles[PLY_PACKED_COLOR] && !header->is_text)
        roles[PLY_PACKED_COLOR]->type.kind = STORED_UNSIGNED;
    bool has_levels = false;
    for (int k = 0; k < 3; k++) {
        StoredType position = roles[PLY_POSITION + k]->type;
        PlyProperty *color = roles[PLY_COLOR + k];
        reader->may_round |= position.size > (position.kind == STORED_FLOAT ? 4 : 2) ||
                             (header->is_text && !header->is_ours);
        if (color && color->type.size == 1)
            color->type.kind = STORED_UNSIGNED;
        has_levels |= color && (header->is_text || color->type.size > 1);
    }
    size_t count = saved->cloud.point_count = header->vertices->count;
    saved->cloud.layout = record_layout(
        roles[PLY_NORMAL], roles[PLY_COLOR] || roles[PLY_PACKED_COLOR] ? TYPE_RGB8 : TYPE_ABSENT,
        roles[PLY_LABEL] ? TYPE_UINT : TYPE_ABSENT);
    for (size_t i = 0; i < header->image_count && (roles[PLY_U] || roles[PLY_CORNER_UVS]); i++)
        if (!pool_format(&saved->images, error, "%.*s", (int)header->images[i].length,
                         header->images[i].start))
            return false;
    return (!has_levels || bytes_allocate(&reader->levels, count * sizeof(float[3]), error)) &&
           (!roles[PLY_U] || bytes_allocate(&saved->point_uvs, count * sizeof(float[2]), error));
}

static bool check_end(const PlyValues *in, Error *error)
{
    const char *rest = in->at;
    while (rest < in->end && strchr(" \t\r\n\x1A", *rest))
        rest++;
    if (memmem(rest, (size_t)(in->end - rest), "end_header", strlen("end_header")))
        return fail(error, "it holds several clouds in a row; give one, or join them with --merge");
    return rest == in->end ||
           fail(error, "damaged: it holds %zu bytes more than its header says; " EXPORT_AGAIN,
                (size_t)(in->end - in->at));
}

static void list_name(char *list, size_t size, const char *lead, Word name)
{
    size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%s%.*s", used ? ", " : "", lead, (int)name.length,
             name.start);
}

/* PCL's camera says where the sensor was, and does not change the points. */
static void list_left_out(const PlyHeader *header, bool has_lines, SavedCloud *saved)
{
    char *list = saved->left_out;
    size_t size = sizeof saved->left_out;
    stpcpy(list, has_lines ? "faces with under three corners" : "");
    for (const PlyElement *element = header->elements;
         element < header->elements + header->element_count; element++) {
        bool is_face = element == header->faces, is_known = is_face || element == header->vertices;
        if (element->count && !is_known && !word_equals(element->name, "camera"))
            list_name(list, size, "each ", element->name);
        for (const PlyProperty *each = element->first; is_known && each < element->end; each++)
            if (element->count && !each->role)
                list_name(list, size, is_face ? "the faces' " : "", each->name);
    }
    if (strlen(list) == size - 1)
        stpcpy(list + size - sizeof "...", "...");
}

static void take_header(Reader *reader)
{
    PlyHeader *header = &reader->header;
    SavedCloud *saved = reader->saved;
    Cloud *cloud = &saved->cloud;
    ply_header_forget(header, PLY_ALPHA, reader->has_alpha);
    ply_header_forget(header, PLY_LABEL, reader->has_bad_label);
    list_left_out(header, reader->has_lines, saved);
    saved->format = header->format;
    saved->is_ours = header->is_ours;
    saved->provenance = header->is_ours ? header->provenance : (Provenance){.lacks_view = true};
    saved->states_origin = *provenance_origin(&saved->provenance).text;
    Transform *upright = &saved->provenance.upright_from_output;
    for (int k = 0; k < 3; k++) {
        saved->provenance.origin[k] += reader->shift[k];
        upright->m[k][3] += vector_dot(upright->m[k], reader->shift);
    }
    double width = header->grid_width ? (double)header->grid_width : reader->row[PLY_GRID_WIDTH];
    double height = header->grid_width ? (double)header->grid_height : reader->row[PLY_GRID_HEIGHT];
    /* PCL gives a cloud without a grid the height 1. */
    if (number_is_integer(width, 1, INT32_MAX) &&
        number_is_integer(height, header->is_ours ? 1 : 2, INT32_MAX) &&
        width * height == (double)cloud->point_count) {
        cloud->grid_width = (int)width;
        cloud->grid_height = (int)height;
    }
    cloud->faces = (Face *)saved->faces.data;
    cloud->face_count = saved->faces.size / sizeof(Face);
}

/* Cutting a polygon needs its vertices, so faces that come before them are read again at the end.
 */
static bool read_elements(Reader *reader, const PlyElement *first, Error *error)
{
    const PlyHeader *header = &reader->header;
    PlyValues early = {0};
    for (const PlyElement *each = first; each < header->elements + header->element_count; each++) {
        if (each == header->faces && each < header->vertices)
            early = reader->in;
        if (!read_rows(reader, each, each == header->faces && !early.at, error))
            return false;
    }
    if (!check_end(&reader->in, error))
        return false;
    reader->in = early;
    return !early.at || read_rows(reader, header->faces, true, error);
}

static bool read_body(Reader *reader, Bytes *content, Error *error)
{
    PlyHeader *header = &reader->header;
    SavedCloud *saved = reader->saved;
    const char *start = (char *)content->data;
    PlyValues *in = &reader->in;
    *in = (PlyValues){
        .at = start + header->size, .end = start + content->size, .is_text = header->is_text};
    in->at += header->is_text ? strspn(in->at, " \t\r\n") : 0;
    size_t size = saved->cloud.point_count * saved->cloud.layout.size;
    bool is_direct = holds_records(header, &saved->cloud.layout) && in->end - in->at >= (long)size;
    if (!is_direct && !bytes_allocate(&saved->records, size + 1, error))
        return false;
    saved->cloud.records = is_direct ? (const uint8_t *)in->at : saved->records.data;
    in->at += is_direct ? size : 0;
    if (!read_elements(reader, header->elements + is_direct, error) ||
        (reader->levels.size && !scale_colors(reader, error)))
        return false;
    take_header(reader);
    if (is_direct) {
        memmove(content->data, content->data + header->size, size);
        saved->records = *content;
        *content = (Bytes){0};
    }
    saved->cloud.records = saved->records.data;
    return saved_tidy(saved, error) &&
           (!reader->has_bad_label || saved_set_attribute(saved, ATTRIBUTE_LABEL, false, error));
}

static bool fail_no_ply(const Bytes *content, const char *label, Error *error)
{
    CloudFile file;
    if (content->size == 0)
        return fail(error,
                    "it is empty, so no cloud came; see what the program that wrote it said");
    const CloudFormat *format = format_of_path(label);
    if (cloud_parse_header((char *)content->data, content->size, &file) && !file.is_doubtful)
        format = file.style.format;
    if (!format || format == &ply_format)
        return fail(error, "not a PLY: its first line is not \"ply\"; check the file");
    return fail(error,
                "not a PLY: .%s files are written, but not read; convert it to a PLY, as MeshLab "
                "and Open3D can, or make a PLY from the recording",
                format_suffix(format));
}

bool ply_read(Bytes *content, const char *label, SavedCloud *saved, Notes *notes, Error *error)
{
    Reader reader = {.saved = saved};
    bool ok = ply_header_read((char *)content->data, content->size, &reader.header)
                  ? check_header(&reader.header, content, error) && prepare(&reader, error) &&
                        read_body(&reader, content, error)
                  : fail_no_ply(content, label, error);
    if (ok && isinf(reader.rounding))
        ok = fail(error, "damaged: a coordinate is too large for a float; " EXPORT_AGAIN);
    if (ok && reader.may_round && reader.rounding > ROUNDING_MAX)
        notes_doubt(notes, 0,
                    "%s: its points lie so far apart that floats would move them by up to %.2g m; "
                    "split it, or remove the strays",
                    label, reader.rounding);
    bytes_free(&reader.lists[0]);
    bytes_free(&reader.lists[1]);
    bytes_free(&reader.levels);
    return ok || (error->kind == ERROR_INPUT && error_prefix(error, "%s: ", label));
}
