#include "cloud/writer.h"

#include <math.h>
#include <sys/xattr.h>

/* Enough to hide the cost of a call, and few enough to leave little of a Block unused. */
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
    *writer = (CloudWriter){.style = *style};
    return output_open(&writer->file, path, temp_files, error);
}

bool writer_begin(CloudWriter *writer, const Cloud *whole, bool counts_known,
                  const Provenance *provenance, Error *error)
{
    Cloud shape = *whole;
    shape.layout = style_layout(&writer->style, cloud_type(whole, ATTRIBUTE_COLOR));
    writer->written = (Cloud){.layout = shape.layout};
    writer->counts_known = counts_known;
    TempFiles *temp_files = writer->file.temp_files;
    if (!counts_known) {
        shape = writer->written;
        if (writer->style.mesh && !output_open_spool(&writer->face_spool, temp_files, error))
            return false;
        if (writer->file.state == OUTPUT_STREAM)
            return output_open_spool(&writer->point_spool, temp_files, error);
    }
    Header header = writer->style.format->header(&writer->style, &shape, provenance, !counts_known);
    return output_write(&writer->file, header.text, header.size, error);
}

/* Marks a viewer's copy as upright, so that it is not rotated again if saved and piped back in. */
static Provenance viewer_provenance(void)
{
    return (Provenance){.is_known = true, .upright = transform_identity()};
}

bool writer_begin_for_viewer(CloudWriter *writer, const Cloud *whole, const Transform *upright,
                             Error *error)
{
    Provenance provenance = viewer_provenance();
    writer->for_viewer = true;
    writer->upright = *upright;
    return writer_begin(writer, whole, false, &provenance, error);
}

static bool add_points(CloudWriter *writer, const Cloud *part, Error *error)
{
    const RecordLayout *layout = &writer->written.layout;
    Output *output = spool_or_file(writer, &writer->point_spool);
    if (!writer->style.ascii && !writer->for_viewer &&
        memcmp(&part->layout, layout, sizeof *layout) == 0) {
        writer->written.point_count += part->point_count;
        return output_write(output, part->records, part->point_count * layout->size, error);
    }

    Block block = {.output = output};
    for (size_t i = 0; i < part->point_count; i++) {
        Point point = cloud_point(part, i);
        if (writer->for_viewer) {
            if (isnan(point.position[0]))
                continue;
            transform_apply(&writer->upright, point.position, 1, point.position);
            transform_apply(&writer->upright, point.normal, 0, point.normal);
        }
        if (!make_room(&block, 1, error))
            return false;
        if (writer->style.ascii) {
            block.size +=
                writer->style.format->point_as_text(&point, layout, block.data + block.size);
        } else {
            record_store(&point, layout, (uint8_t *)block.data + block.size);
            block.size += layout->size;
        }
        writer->written.point_count++;
    }
    return flush(&block, error);
}

static bool add_faces(CloudWriter *writer, const Cloud *part, size_t first_vertex, Error *error)
{
    if (writer->written.point_count > INT32_MAX)
        return fail_fatally(error,
                            "%s: a PLY mesh holds at most 2^31 vertices; use --frames or --stride",
                            writer->file.label);
    Output *output = spool_or_file(writer, &writer->face_spool);
    writer->written.face_count += part->face_count;
    Block block = {.output = output};
    for (size_t done = 0, count; done < part->face_count; done += count) {
        count = part->face_count - done < FACES_PER_CALL ? part->face_count - done : FACES_PER_CALL;
        if (!make_room(&block, count, error))
            return false;
        block.size +=
            writer->style.format->face_rows(part->faces + done, count, (uint32_t)first_vertex,
                                            writer->style.ascii, block.data + block.size);
    }
    return flush(&block, error);
}

bool writer_add(CloudWriter *writer, const Cloud *part, Error *error)
{
    size_t first_vertex = writer->written.point_count;
    return add_points(writer, part, error) &&
           (!writer->style.mesh || add_faces(writer, part, first_vertex, error));
}

static bool append_spool(CloudWriter *writer, const Output *spool, Error *error)
{
    return spool->state == OUTPUT_CLOSED || output_append_spool(&writer->file, spool, error);
}

bool writer_commit(CloudWriter *writer, const Provenance *provenance, Error *error)
{
    if (!writer->counts_known) {
        Provenance last = writer->for_viewer ? viewer_provenance() : *provenance;
        Header header = writer->style.format->header(&writer->style, &writer->written, &last, true);
        bool stream = writer->file.state == OUTPUT_STREAM;
        if ((stream && !output_write(&writer->file, header.text, header.size, error)) ||
            !append_spool(writer, &writer->point_spool, error) ||
            !append_spool(writer, &writer->face_spool, error) ||
            (!stream && !output_rewrite_start(&writer->file, header.text, header.size, error)))
            return false;
    }
    if (writer->style.format->provenance_in_xattr && writer->file.state != OUTPUT_STREAM) {
        ProvenanceText words = provenance_words(provenance);
        /* Failure is ignored: the cloud is valid without the attribute. */
        fsetxattr(writer->file.descriptor, PROVENANCE_XATTR, words.text, strlen(words.text), 0);
    }
    return output_commit(&writer->file, error);
}

void writer_close(CloudWriter *writer)
{
    output_close(&writer->file);
    output_close(&writer->point_spool);
    output_close(&writer->face_spool);
}
