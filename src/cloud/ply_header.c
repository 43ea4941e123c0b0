#include "cloud/ply_header.h"

#include <stdlib.h>

#include "base/memory.h"

#define BLANKS " \t\r"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static const struct {
    const char *element, *names;
} role_names[PLY_ROLE_COUNT] = {
    [PLY_POSITION] = {"vertex", "x"},
    {"vertex", "y"},
    {"vertex", "z"},
    [PLY_NORMAL] = {"vertex", "nx|normal_x"},
    {"vertex", "ny|normal_y"},
    {"vertex", "nz|normal_z"},
    [PLY_COLOR] = {"vertex", "red|diffuse_red|r"},
    {"vertex", "green|diffuse_green|g"},
    {"vertex", "blue|diffuse_blue|b"},
    [PLY_LABEL] = {"vertex", "label"},
    [PLY_PACKED_COLOR] = {"vertex", "rgb|rgba"},
    [PLY_ALPHA] = {"vertex", "alpha|diffuse_alpha"},
    [PLY_U] = {"vertex", "s|u|texture_u|texture_s"},
    [PLY_V] = {"vertex", "t|v|texture_v|texture_t"},
    [PLY_IMAGE_NUMBER] = {"face", "texnumber"},
    [PLY_GRID_WIDTH] = {"camera", "viewportx"},
    [PLY_GRID_HEIGHT] = {"camera", "viewporty"},
    [PLY_CORNERS] = {"face", "vertex_indices|vertex_index"},
    [PLY_CORNER_UVS] = {"face", "texcoord"},
};

/* It is empty at the end of the line. */
static Word next_word(const char **line)
{
    Word word = {.start = *line + strspn(*line, BLANKS)};
    word.length = strcspn(word.start, BLANKS "\n");
    *line = word.start + word.length;
    return word;
}

static int index_among(Word word, const char *choices)
{
    char text[32] = "";
    memcpy(text, word.start, word.length < sizeof text ? word.length : 0);
    return words_index(text, choices);
}

/* Its size is 0 if the name is unknown. */
static StoredType type_named(Word name, bool is_swapped)
{
    static const struct {
        StoredKind kind;
        size_t size;
    } types[] = {{STORED_SIGNED, 1}, {STORED_UNSIGNED, 1}, {STORED_SIGNED, 2}, {STORED_UNSIGNED, 2},
                 {STORED_SIGNED, 4}, {STORED_UNSIGNED, 4}, {STORED_FLOAT, 4},  {STORED_FLOAT, 8},
                 {STORED_SIGNED, 8}, {STORED_UNSIGNED, 8}, {STORED_FLOAT, 2}};
    int index = index_among(name, "int8|uint8|int16|uint16|int32|uint32|float32|float64|int64|"
                                  "uint64|float16");
    if (index < 0)
        index = index_among(name, "char|uchar|short|ushort|int|uint|float|double");
    return index < 0 ? (StoredType){0}
                     : (StoredType){types[index].kind, types[index].size, is_swapped};
}

static bool read_count(const char *line, size_t *count)
{
    Word word = next_word(&line);
    *count = strtoul(word.length ? word.start : "", NULL, 10);
    return word.length > 0 && strspn(word.start, "0123456789") == word.length;
}

static bool read_format(PlyHeader *header, const char *line)
{
    static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    Word name = next_word(&line);
    for (size_t i = 0; i < COUNT_OF(formats) && header->element_count == 0; i++) {
        if (word_equals(name, formats[i])) {
            header->format = formats[i];
            header->is_text = i == 0;
            header->is_swapped = i == 2;
            return true;
        }
    }
    return false;
}

static bool read_element(PlyHeader *header, const char *line)
{
    if (header->element_count == PLY_ELEMENTS_MAX)
        return false;
    PlyElement *element = &header->elements[header->element_count++];
    element->name = next_word(&line);
    element->first = element->end = &header->properties[header->property_count];
    const PlyElement **known = word_equals(element->name, "vertex") ? &header->vertices
                               : word_equals(element->name, "face") ? &header->faces
                                                                    : NULL;
    if (known && *known)
        return false;
    if (known)
        *known = element;
    return read_count(line, &element->count) && header->format;
}

static bool read_property(PlyHeader *header, const char *line)
{
    if (header->element_count == 0 || header->property_count == PLY_PROPERTIES_MAX)
        return false;
    PlyElement *element = &header->elements[header->element_count - 1];
    PlyProperty *property = element->end++;
    header->property_count++;
    *property = (PlyProperty){0};
    Word type = next_word(&line);
    bool is_list = word_equals(type, "list");
    if (is_list) {
        property->count_type = type_named(next_word(&line), header->is_swapped);
        type = next_word(&line);
    }
    property->type = type_named(type, header->is_swapped);
    property->name = next_word(&line);
    for (PlyRole role = PLY_POSITION; role < PLY_ROLE_COUNT && !property->role; role++) {
        if (!header->roles[role] && is_list == (role >= PLY_CORNERS) &&
            word_equals(element->name, role_names[role].element) &&
            index_among(property->name, role_names[role].names) >= 0) {
            property->role = role;
            header->roles[role] = property;
        }
    }
    return property->type.size && property->name.length && (!is_list || property->count_type.size);
}

static bool read_comment(PlyHeader *header, const char *line)
{
    Word key = next_word(&line);
    if (word_equals(key, "num_cols") || word_equals(key, "num_rows"))
        read_count(line, word_equals(key, "num_cols") ? &header->grid_width : &header->grid_height);
    if (!word_equals(key, "TextureFile"))
        return true;
    if (header->image_count == PLY_IMAGES_MAX)
        return false;
    Word name = next_word(&line);
    for (Word more; (more = next_word(&line)).length;)
        name.length = (size_t)(more.start + more.length - name.start);
    header->images[header->image_count++] = name;
    return true;
}

static bool read_line(PlyHeader *header, const char *line)
{
    if (starts_with(line, PLY_COMMENT)) {
        header->is_ours = true;
        header->provenance = provenance_parse(line);
    }
    Word key = next_word(&line);
    return word_equals(key, "format")                  ? read_format(header, line)
           : word_equals(key, "element")               ? read_element(header, line)
           : word_equals(key, "property")              ? read_property(header, line)
           : index_among(key, "comment|obj_info") >= 0 ? read_comment(header, line)
                                                       : key.length == 0;
}

void ply_header_forget(PlyHeader *header, PlyRole first, int count)
{
    for (PlyProperty **role = header->roles + first; count-- > 0; *role++ = NULL)
        if (*role)
            (*role)->role = PLY_UNUSED;
}

/* A part of a triple or a pair is of no use. */
static void require_all(PlyHeader *header, PlyRole first, int count)
{
    for (int i = 0; i < count; i++)
        if (!header->roles[(int)first + i])
            ply_header_forget(header, first, count);
}

bool ply_header_read(const char *start, size_t size, PlyHeader *header)
{
    const char *line = start + (starts_with(start, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    if (!header_has_magic(start, size, "ply\n") &&
        !(starts_with(line, "ply") && line[3] && strchr(BLANKS "\n", line[3])))
        return false;
    memset(header, 0, offsetof(PlyHeader, properties));
    line = header_next_line(line);
    for (size_t number = 2; !header->size && line && header_next_line(line); number++) {
        if (word_equals(next_word(&(const char *){line}), "end_header"))
            header->size = (size_t)(header_next_line(line) - start);
        else if (!read_line(header, line) && !header->bad_line)
            header->bad_line = number;
        line = header_next_line(line);
    }
    for (PlyRole first = PLY_POSITION; first < PLY_LABEL; first += 3)
        require_all(header, first, 3);
    require_all(header, PLY_U, 2);
    return true;
}

/* A face has at least three corners, and those of ours each have two numbers in a texture. */
static size_t least_size(const PlyHeader *header, const PlyProperty *property)
{
    size_t items = !property->count_type.size                            ? 1
                   : property->role == PLY_CORNERS                       ? 3
                   : property->role == PLY_CORNER_UVS && header->is_ours ? 6
                                                                         : 0;
    return property->count_type.size + items * property->type.size;
}

bool ply_parse_header(const char *start, size_t size, CloudFile *file)
{
    PlyHeader header;
    if (!ply_header_read(start, size, &header))
        return false;
    file->style.ascii = header.is_text;
    file->style.normals = header.roles[PLY_NORMAL];
    file->style.labels = header.roles[PLY_LABEL];
    file->style.mesh = header.faces;
    file->style.is_textured = header.image_count > 0;
    file->has_color = header.roles[PLY_COLOR] || file->style.is_textured;
    file->is_ours = header.is_ours;
    file->provenance = header.provenance;
    file->cloud.point_count = header.vertices ? header.vertices->count : 0;
    file->cloud.face_count = header.faces ? header.faces->count : 0;
    file->header_size = header.size;
    file->min_size = header.is_text ? 0 : (double)header.size;
    for (size_t i = 0; header.size && i < header.element_count; i++) {
        const PlyElement *element = &header.elements[i];
        size_t row_size = 0;
        for (const PlyProperty *property = element->first; property < element->end; property++)
            row_size += least_size(&header, property);
        file->min_size += (double)element->count * (header.is_text ? 1 : (double)row_size);
    }
    return true;
}
