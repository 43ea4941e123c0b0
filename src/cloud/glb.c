/* Binary glTF 2.0: one mesh, whose buffer is the interleaved vertices and then the triangles. A
 * texture's coordinates come between them, and its image last. */

#include "base/memory.h"

#include "cloud/format.h"
#include "text/words.h"
#include <jansson.h>

#define GENERATOR "rgbd2ply"
#define UNLIT "KHR_materials_unlit"
/* Jansson keeps the order of keys, so even a file that is cut short is known by this. */
#define JSON_START "{\"asset\":{\"version\":\"2.0\",\"generator\":\"" GENERATOR

/*
 * The JSON is written last, so room is reserved for it. The longest takes under 1,300 bytes, and a
 * texture 500 more.
 */
enum { JSON_OFFSET = 20, CHUNK_START = 8, PLAIN_HEADER_SIZE = 1536, TEXTURED_HEADER_SIZE = 2032 };
enum { GL_POINTS = 0, GL_TRIANGLES = 4, GL_UNSIGNED_INT = 5125, GL_FLOAT = 5126 };
enum { GL_ARRAY_BUFFER = 34962, GL_ELEMENT_ARRAY_BUFFER = 34963 };
enum { GL_LINEAR = 9729, GL_LINEAR_MIPMAP_LINEAR = 9987 };

static json_int_t vertices_size(const Cloud *cloud)
{
    return (json_int_t)cloud->point_count * cloud->layout.size;
}

static json_int_t faces_start(const Cloud *cloud)
{
    return vertices_size(cloud) + (json_int_t)(cloud->stored.count * sizeof *cloud->stored.uvs);
}

static json_int_t image_start(const Cloud *cloud)
{
    return faces_start(cloud) + (json_int_t)(cloud->face_count * sizeof(Face));
}

static json_int_t buffer_size(const Cloud *cloud)
{
    return image_start(cloud) + (json_int_t)((cloud->stored.image.size + 3) / 4 * 4);
}

static json_t *buffer_view(json_int_t start, json_int_t end, int target)
{
    return json_pack(target ? "{si sI sI si}" : "{si sI sI}", "buffer", 0, "byteOffset", start,
                     "byteLength", end - start, "target", target);
}

/* Jansson prints 17 digits, which bring every float back exactly. */
static json_t *vertex_accessor(const Cloud *cloud, int attribute)
{
    const float *least = cloud->bounds.least, *most = cloud->bounds.most;
    return json_pack(attribute == ATTRIBUTE_POSITION ? "{si si si sI ss s[fff] s[fff]}"
                                                     : "{si si si sI ss}",
                     "bufferView", 0, "byteOffset", (int)cloud->layout.attributes[attribute].offset,
                     "componentType", GL_FLOAT, "count", (json_int_t)cloud->point_count, "type",
                     "VEC3", "min", least[0], least[1], least[2], "max", most[0], most[1], most[2]);
}

/* Adds a texture to a mesh's members, and is not 0 if memory runs out. The photos have their light.
 */
static int add_texture(json_t *members, json_t *attributes, json_t *material, const Cloud *cloud)
{
    json_t *views = json_object_get(members, "bufferViews"),
           *accessors = json_object_get(members, "accessors");
    json_int_t image_end = image_start(cloud) + (json_int_t)cloud->stored.image.size;
    return json_object_set_new(attributes, "TEXCOORD_0",
                               json_integer((json_int_t)json_array_size(accessors))) ||
           json_array_append_new(
               accessors, json_pack("{si si sI ss}", "bufferView", 2, "componentType", GL_FLOAT,
                                    "count", (json_int_t)cloud->point_count, "type", "VEC2")) ||
           json_array_append_new(
               views, buffer_view(vertices_size(cloud), faces_start(cloud), GL_ARRAY_BUFFER)) ||
           json_array_append_new(views, buffer_view(image_start(cloud), image_end, 0)) ||
           json_object_update_new(material,
                                  json_pack("{s{s{si} si} s{s{}}}", "pbrMetallicRoughness",
                                            "baseColorTexture", "index", 0, "metallicFactor", 0,
                                            "extensions", UNLIT)) ||
           json_object_update_new(
               members, json_pack("{s[{si si}] s[{si si}] s[{si ss}] s[s]}", "textures", "source",
                                  0, "sampler", 0, "samplers", "magFilter", GL_LINEAR, "minFilter",
                                  GL_LINEAR_MIPMAP_LINEAR, "images", "bufferView", 3, "mimeType",
                                  "image/jpeg", "extensionsUsed", UNLIT));
}

/* Returns the members that describe a cloud that has points, or NULL if memory runs out. */
static json_t *describe_mesh(const char *name, const Cloud *cloud)
{
    static const char *const semantics[] = {"POSITION", "NORMAL", "COLOR_0"};
    json_t *attributes = json_object(), *accessors = json_array(), *indices = NULL;
    json_t *views = json_pack("[{si sI si si}]", "buffer", 0, "byteLength", vertices_size(cloud),
                              "byteStride", (int)cloud->layout.size, "target", GL_ARRAY_BUFFER);
    int failed = 0, count = 0;
    for (int i = ATTRIBUTE_POSITION; i <= ATTRIBUTE_COLOR; i++) {
        if (!cloud_type(cloud, i))
            continue;
        failed |= json_object_set_new(attributes, semantics[i], json_integer(count++));
        failed |= json_array_append_new(accessors, vertex_accessor(cloud, i));
    }
    if (cloud->face_count) {
        indices = json_integer(count);
        failed |= !indices;
        failed |= json_array_append_new(
            accessors, json_pack("{si si sI ss}", "bufferView", 1, "componentType", GL_UNSIGNED_INT,
                                 "count", (json_int_t)cloud->face_count * 3, "type", "SCALAR"));
        failed |= json_array_append_new(
            views, buffer_view(faces_start(cloud), image_start(cloud), GL_ELEMENT_ARRAY_BUFFER));
    }
    json_t *primitive = json_pack("{so si si so*}", "attributes", attributes, "material", 0, "mode",
                                  indices ? GL_TRIANGLES : GL_POINTS, "indices", indices);
    /* Without a material of its own a mesh is metal, and looks black under most lights. */
    json_t *material = json_pack("{ss sb s{si}}", "name", "scan", "doubleSided", true,
                                 "pbrMetallicRoughness", "metallicFactor", 0);
    json_t *members =
        json_pack("{s[{si}] s[{ss s[o]}] s[o] so so s[{sI}]}", "nodes", "mesh", 0, "meshes", "name",
                  name, "primitives", primitive, "materials", material, "accessors", accessors,
                  "bufferViews", views, "buffers", "byteLength", buffer_size(cloud));
    if (members && cloud->stored.count)
        failed |= add_texture(members, attributes, material, cloud);
    if (failed)
        json_decref(members);
    return failed ? NULL : members;
}

static Header make_header(const CloudStyle *style, const Cloud *cloud, const Provenance *provenance,
                          bool padded)
{
    (void)padded; /* its size is always the same */
    /* glTF allows no empty mesh or buffer, so an empty cloud is JSON alone. */
    bool is_empty = cloud->point_count == 0;
    int header_size = cloud->stored.count ? TEXTURED_HEADER_SIZE : PLAIN_HEADER_SIZE;
    size_t room = (size_t)(header_size - JSON_OFFSET - (is_empty ? 0 : CHUNK_START));
    Header header = {0};
    header_add(&header, "glTF");
    header_add_word(&header, 2);
    header_add_word(&header, (uint32_t)(header_size + buffer_size(cloud)));
    header_add_word(&header, (uint32_t)room);
    header_add(&header, "JSON%*s", (int)room, "");
    if (!is_empty) {
        header_add_word(&header, (uint32_t)buffer_size(cloud));
        header_add(&header, "BIN%c", 0);
    }
    const char *name = style->mesh ? "mesh" : "points";
    json_t *root = json_pack("{s{ss ss+} si s[{s[i]}] s[{ss}]}", "asset", "version", "2.0",
                             "generator", GENERATOR, provenance_words(provenance).text, "scene", 0,
                             "scenes", "nodes", 0, "nodes", "name", name);
    int failed = is_empty ? 0 : json_object_update_new(root, describe_mesh(name, cloud));
    size_t size = json_dumpb(root, header.text + JSON_OFFSET, room, JSON_COMPACT);
    json_decref(root);
    return failed || size == 0 || size > room ? (Header){0} : header;
}

/* Cameras give sRGB, and glTF's vertex colours are linear. Bytes would band in the shadows. */
static float linear_level(uint8_t byte)
{
    static _Thread_local float known[UINT8_MAX + 1];
    double level = (double)byte / UINT8_MAX;
    if (byte && known[byte] == 0)
        known[byte] = (float)(level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4));
    return known[byte];
}

static size_t point_as_bytes(const Point *point, const RecordLayout *layout, char *row)
{
    const Attribute *attributes = layout->attributes;
    const uint8_t *c = point->color;
    const float color[] = {linear_level(c[0]), linear_level(c[1]), linear_level(c[2])};
    const float *values[] = {point->position, point->normal, color};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (attributes[i].type)
            memcpy(row + attributes[i].offset, values[i], sizeof color);
    return layout->size;
}

static size_t wedge_row(const float uv[2], char *row)
{
    memcpy(row, uv, 2 * sizeof *uv);
    return 2 * sizeof *uv;
}

static size_t face_rows(const Cloud *part, uint32_t first_vertex, const CloudStyle *style,
                        char *rows)
{
    (void)style;
    for (size_t i = 0; i < 3 * part->face_count; i++) {
        uint32_t corner = first_vertex + part->faces[i / 3].corners[i % 3];
        memcpy(rows + i * sizeof corner, &corner, sizeof corner);
    }
    return part->face_count * sizeof(Face);
}

static const char *excess_in(const Cloud *cloud)
{
    for (int axis = 0; axis < 3; axis++)
        if (!isfinite(cloud->bounds.least[axis]) || !isfinite(cloud->bounds.most[axis]))
            return "a GLB holds no infinite coordinate";
    return buffer_size(cloud) > UINT32_MAX - HEADER_MAX ? "a GLB holds at most 4 GiB" : NULL;
}

static bool parse_header(const char *start, size_t size, CloudFile *file)
{
    const char *json = start + (size > JSON_OFFSET ? JSON_OFFSET : size);
    if (!header_has_magic(start, size, "glTF\2"))
        return false;
    if (size > JSON_OFFSET && !header_has_magic(json, size - JSON_OFFSET, JSON_START))
        return true;
    file->is_ours = true;
    file->provenance = provenance_parse(json);
    file->style.mesh = strstr(json, "\"name\":\"mesh\"") != NULL;
    file->style.normals = strstr(json, "\"NORMAL\"") != NULL;
    file->hides_style = !strstr(json, "\"POSITION\"");
    file->style.is_textured = strstr(json, "\"TEXCOORD_0\"") != NULL;
    size_t header_size = file->style.is_textured ? TEXTURED_HEADER_SIZE : PLAIN_HEADER_SIZE;
    file->header_size = size >= header_size ? header_size : 0;
    file->min_size = file->header_size ? header_word(start + 8) : 0;
    file->has_color = strstr(json, "\"COLOR_0\"") || file->style.is_textured;
    return true;
}

const CloudFormat glb_format = {.name = "glb",
                                .color_type = TYPE_FLOAT3,
                                .is_for_meshes = true,
                                .holds_texture = true,
                                .has_y_up = true,
                                .lists_bounds = true,
                                .header = make_header,
                                .point_as_bytes = point_as_bytes,
                                .wedge_row = wedge_row,
                                .face_rows = face_rows,
                                .excess_in = excess_in,
                                .parse_header = parse_header};
