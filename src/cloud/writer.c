#include "cloud/writer.h"

#include <math.h>
#include <sys/xattr.h>

#include "cloud/formats.h"

/* Enough faces to hide the cost of a call, and few enough to leave little of a Block unused. */
enum { FACES_PER_CALL = 64 };

/* Collects converted rows, to write them in large blocks. */
typedef struct {
    Output *output;
    size_t size;
    char data[1 << 16];
} Block;

static bool flush(Block *block, Error *error)
{
    size_t size = block->size;
    block->size = 0;
    return output_write(block->output, block->data, size, error);
}

static bool make_room(Block *block, size_t rows, Error *error)
{
    return block->size + rows * ROW_MAX <= sizeof block->data || flush(block, error);
}

static Output *spool_or_file(CloudWriter *writer, Output *spool)
{
    return spool->state != OUTPUT_CLOSED ? spool : &writer->file;
}

bool writer_open(CloudWriter *writer, const char *path, const CloudStyle *style,
                 TempFiles *temp_files, Error *error)
{
    *writer = (CloudWriter){.style = *style, .path = path};
    if (!output_open(&writer->file, path, temp_files, error))
        return false;
    return !style_side_files(style) || writer->file.state != OUTPUT_STREAM ||
           fail_usage(error, "%s: a textured %s is several files; name a file, or write a .glb",
                      writer->file.label, style->format->name);
}

bool writer_open_for_viewer(CloudWriter *writer, const char *path, bool labels, bool mesh,
                            TempFiles *temp_files, Error *error)
{
    /* Without normals a cloud looks flat in MeshLab. */
    CloudStyle style = {.format = &ply_format,
                        .normals = true,
                        .labels = labels,
                        .mesh = mesh,
                        .is_textured = true};
    *writer = (CloudWriter){.style = style, .for_viewer = true, .path = path};
    return output_open(&writer->file, path, temp_files, error);
}

/* In a file, a second header overwrites the first. A stream gets only one. */
static bool write_header(CloudWriter *writer, const Cloud *cloud, const Provenance *provenance,
                         Error *error)
{
    /* A viewer's copy says that it is upright, so it is not turned again if it is piped back in. */
    const Provenance upright = {.is_known = true, .upright_from_output = transform_identity()};
    Header header = writer->style.format->header(&writer->style, cloud,
                                                 writer->for_viewer ? &upright : provenance,
                                                 !writer->is_header_final);
    if (header.size == 0)
        return fail_memory(error);
    if (writer->has_begun && writer->file.state != OUTPUT_STREAM)
        return output_rewrite_start(&writer->file, header.text, header.size, error);
    return output_write(&writer->file, header.text, header.size, error);
}

static bool begin(CloudWriter *writer, const Cloud *first, bool is_whole,
                  const Provenance *provenance, Error *error)
{
    const CloudFormat *format = writer->style.format;
    Cloud whole = *first;
    whole.layout = writer->written.layout =
        style_layout(&writer->style, cloud_has_color(first) && !first->stored.count);
    writer->written.stored = (StoredTexture){.count = first->stored.count,
                                             .image.size = first->stored.image.size,
                                             .path = first->stored.path};
    writer->is_turned = writer->for_viewer || format->has_y_up;
    writer->file_from_output = format->has_y_up
                                   ? viewpoints_y_up_from_output(&provenance->viewpoints)
                                   : provenance->upright_from_output;
    writer->is_header_final = is_whole && !writer->for_viewer && !format->lists_bounds;
    if (writer->is_header_final)
        return write_header(writer, &whole, provenance, error);

    TempFiles *temp_files = writer->file.temp_files;
    bool is_stream = writer->file.state == OUTPUT_STREAM;
    /* A whole cloud's faces can follow its points straight into a file. */
    bool faces_wait = writer->style.mesh && (!is_whole || is_stream);
    if (faces_wait && !output_open_spool(&writer->face_spool, temp_files, error))
        return false;
    if (is_stream)
        return output_open_spool(&writer->point_spool, temp_files, error);
    return write_header(writer, &writer->written, provenance, error);
}

static size_t point_row(const CloudWriter *writer, const Point *point, char *row)
{
    const CloudFormat *format = writer->style.format;
    const RecordLayout *layout = &writer->written.layout;
    if (writer->style.ascii)
        return format->point_as_text(point, layout, row);
    if (format->point_as_bytes)
        return format->point_as_bytes(point, layout, row);
    record_store(point, layout, (uint8_t *)row);
    return layout->size;
}

static void scale_position(void *position, float scale)
{
    float xyz[3];
    memcpy(xyz, position, sizeof xyz);
    for (int axis = 0; axis < 3; axis++)
        xyz[axis] *= scale;
    memcpy(position, xyz, sizeof xyz);
}

/* The fast path, for records that have the file's layout and need at most another unit. */
static bool copy_records(Output *output, const Cloud *part, float scale, Error *error)
{
    size_t size = part->layout.size, left = part->point_count * size;
    if (scale == 1)
        return left == 0 || output_write(output, part->records, left, error);
    Block block = {.output = output};
    size_t most = sizeof block.data / size * size;
    for (const uint8_t *next = part->records; left > 0;) {
        block.size = left < most ? left : most;
        memcpy(block.data, next, block.size);
        for (size_t at = 0; at < block.size; at += size)
            scale_position(block.data + at, scale);
        next += block.size;
        left -= block.size;
        if (!flush(&block, error))
            return false;
    }
    return true;
}

static bool add_points(CloudWriter *writer, const Cloud *part, Error *error)
{
    float scale = units_per_metre(writer->style.units);
    const CloudFormat *format = writer->style.format;
    const RecordLayout *layout = &writer->written.layout;
    Output *output = spool_or_file(writer, &writer->point_spool);
    if (!writer->style.ascii && !writer->is_turned && !format->point_as_bytes &&
        memcmp(&part->layout, layout, sizeof *layout) == 0) {
        writer->written.point_count += part->point_count;
        return copy_records(output, part, scale, error);
    }

    Block block = {.output = output};
    const uint32_t *vertices = format->side_files ? NULL : part->stored.vertices;
    for (size_t i = 0; i < part->point_count; i++) {
        Point point = cloud_point(part, vertices ? vertices[i] : i);
        if (writer->for_viewer && isnan(point.position[0]))
            continue;
        if (writer->is_turned) {
            transform_apply(&writer->file_from_output, point.position, 1, point.position);
            transform_apply(&writer->file_from_output, point.normal, 0, point.normal);
        }
        scale_position(point.position, scale);
        if (format->lists_bounds)
            bounds_add(&writer->written.bounds, writer->written.point_count == 0, point.position);
        if (!make_room(&block, 1, error))
            return false;
        block.size += point_row(writer, &point, block.data + block.size);
        writer->written.point_count++;
    }
    return flush(&block, error);
}

static bool add_wedges(CloudWriter *writer, const StoredTexture *stored, Error *error)
{
    const CloudFormat *format = writer->style.format;
    Block block = {.output = spool_or_file(writer, &writer->point_spool)};
    for (size_t i = 0; format->wedge_row && i < stored->count; i++) {
        if (!make_room(&block, 1, error))
            return false;
        block.size += format->wedge_row(stored->uvs[i], block.data + block.size);
    }
    return flush(&block, error);
}

static bool add_faces(CloudWriter *writer, const Cloud *part, size_t first_vertex, Error *error)
{
    Block block = {.output = spool_or_file(writer, &writer->face_spool)};
    Cloud some = *part;
    writer->written.face_count += part->face_count;
    for (size_t left = part->face_count; left > 0; left -= some.face_count) {
        some.faces = part->faces + (part->face_count - left);
        if (part->stored.count)
            some.stored.faces = part->stored.faces + (part->face_count - left);
        some.face_count = left < FACES_PER_CALL ? left : FACES_PER_CALL;
        if (!make_room(&block, some.face_count, error))
            return false;
        block.size += writer->style.format->face_rows(&some, (uint32_t)first_vertex, &writer->style,
                                                      block.data + block.size);
    }
    return flush(&block, error);
}

static bool check_limits(const CloudWriter *writer, Error *error)
{
    const CloudFormat *format = writer->style.format;
    const char *excess = format->excess_in ? format->excess_in(&writer->written) : NULL;
    if (writer->style.mesh && writer->written.point_count > INT32_MAX)
        excess = "a mesh holds at most 2^31 vertices";
    return !excess ||
           fail(error, "%s: %s; use --max-depth, --frames or --stride", writer->file.label, excess);
}

static bool add_part(CloudWriter *writer, const Cloud *part, bool is_whole,
                     const Provenance *provenance, Error *error)
{
    if (!writer->has_begun && !begin(writer, part, is_whole, provenance, error))
        return false;
    writer->has_begun = true;
    size_t first_vertex = writer->written.point_count;
    return (writer->style.format->has_faces_only || add_points(writer, part, error)) &&
           (!part->stored.count || add_wedges(writer, &part->stored, error)) &&
           (!writer->style.mesh || add_faces(writer, part, first_vertex, error)) &&
           check_limits(writer, error);
}

static bool write_side_file(CloudWriter *writer, SideFile kind, const void *data, size_t size,
                            Error *error)
{
    Output *side = &writer->sides[kind];
    return side_file_path(&writer->side_paths[kind], writer->path, kind, error) &&
           output_open(side, writer->side_paths[kind].text, writer->file.temp_files, error) &&
           output_write(side, data, size, error);
}

static bool add_image(CloudWriter *writer, const StoredTexture *stored, Error *error)
{
    const CloudFormat *format = writer->style.format;
    const Bytes *image = &stored->image;
    if (!format->side_files) {
        Output *output = spool_or_file(writer, &writer->face_spool);
        return output_write(output, image->data, image->size, error) &&
               output_write(output, "\0\0\0", -image->size % 4, error);
    }
    Header material = format->material ? format->material(stored->path) : (Header){0};
    return write_side_file(writer, SIDE_IMAGE, image->data, image->size, error) &&
           (!material.size ||
            write_side_file(writer, SIDE_MATERIAL, material.text, material.size, error));
}

bool writer_add(CloudWriter *writer, const Cloud *part, bool is_whole, const Provenance *provenance,
                Error *error)
{
    if (writer->file.state == OUTPUT_CLOSED)
        return true;
    if (!writer->style.is_textured || !part->texture.uvs)
        return add_part(writer, part, is_whole, provenance, error);
    Cloud cloud = *part;
    bool ok = stored_texture_make(&cloud.stored, &cloud.texture, cloud.faces, cloud.face_count,
                                  cloud.point_count, error);
    cloud.stored.path = writer->path;
    if (!writer->style.format->side_files) {
        cloud.point_count = cloud.stored.count;
        cloud.faces = cloud.stored.faces;
    }
    ok = ok && add_part(writer, &cloud, true, provenance, error) &&
         add_image(writer, &cloud.stored, error);
    stored_texture_free(&cloud.stored);
    return ok;
}

static bool append_spool(CloudWriter *writer, const Output *spool, Error *error)
{
    return spool->state == OUTPUT_CLOSED || output_append_spool(&writer->file, spool, error);
}

/* A cloud is valid without the attribute, unless its points were moved to another origin. */
static bool write_xattr(const Output *file, const Provenance *provenance, Error *error)
{
    ProvenanceText words = provenance_words(provenance);
    bool is_kept =
        file->state != OUTPUT_STREAM &&
        fsetxattr(file->descriptor, PROVENANCE_XATTR, words.text, strlen(words.text), 0) == 0;
    return is_kept || !*provenance_origin(provenance).text ||
           fail(error,
                "%s: takes no extended attribute, so the cloud's origin would be lost; write PLY, "
                "subtract an origin with --transform, or add --as-given",
                file->label);
}

bool writer_finish(CloudWriter *writer, const Provenance *provenance, Error *error)
{
    if (writer->file.state == OUTPUT_CLOSED)
        return true;
    const CloudFormat *format = writer->style.format;
    const char *footer = writer->style.ascii ? format->text_footer : NULL;
    bool is_stream = writer->file.state == OUTPUT_STREAM, needs_header = !writer->is_header_final;
    if (format->provenance_in_xattr && !write_xattr(&writer->file, provenance, error))
        return false;
    if (needs_header && is_stream && !write_header(writer, &writer->written, provenance, error))
        return false;
    if (!append_spool(writer, &writer->point_spool, error) ||
        !append_spool(writer, &writer->face_spool, error))
        return false;
    if (footer && !output_write(&writer->file, footer, strlen(footer), error))
        return false;
    if (needs_header && !is_stream && !write_header(writer, &writer->written, provenance, error))
        return false;
    return true;
}

void writer_close(CloudWriter *writer)
{
    output_close(&writer->file);
    for (SideFile kind = 0; kind < SIDE_FILE_COUNT; kind++)
        output_close(&writer->sides[kind]);
    output_close(&writer->point_spool);
    output_close(&writer->face_spool);
}
