#include "plan/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"

static bool read_at(const Spool *spool, void *data, size_t size, size_t offset, Error *error)
{
    errno = EIO; /* for a read that ends early */
    return pread(spool->file.descriptor, data, size, (off_t)offset) == (ssize_t)size ||
           fail_fatally(error, "%s: cannot read it: %s; set TMPDIR", spool->file.label,
                        strerror(errno));
}

static bool decode_copy(const EncodedImage *encoded, DecoderScratch *scratch, Image *image,
                        Error *error)
{
    Bytes *file = &scratch->file;
    size_t size;
    if (!read_at(encoded->location, &size, sizeof size, encoded->index, error) ||
        !bytes_reserve(file, size + 1, error) ||
        !read_at(encoded->location, file->data, size, encoded->index + sizeof size, error))
        return false;
    file->data[file->size = size] = '\0'; /* as file_read leaves it */
    return image_from_bytes(encoded, scratch, image, error);
}

static bool copy_image(Spool *spool, EncodedImage *image, Bytes *file, Error *error)
{
    if (!image_is_whole_file(image))
        return true;
    if (!file_read(image->path, IMAGE_FILE_SIZE_MAX, file, error))
        return false;
    if ((spool->size == 0 && !output_open_spool(&spool->file, spool->temp_files, error)) ||
        !output_write(&spool->file, &file->size, sizeof file->size, error) ||
        !output_write(&spool->file, file->data, file->size, error)) {
        error->kind = ERROR_FATAL;
        return false;
    }
    image->decode = decode_copy;
    image->location = spool;
    image->index = spool->size;
    spool->size += sizeof file->size + file->size;
    return true;
}

bool spool_copy_images(Spool *spool, FrameInfo *frame, Error *error)
{
    EncodedImage *images[] = {&frame->depth, &frame->color, &frame->mask, &frame->labels,
                              &frame->confidence};
    Bytes file = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(images); i++)
        ok = copy_image(spool, images[i], &file, error);
    bytes_free(&file);
    return ok;
}

bool spool_add(Spool *spool, const FrameInfo *frame, Error *error)
{
    return ARRAY_APPEND(spool->frames, spool->count, error, *frame);
}

void spool_free(Spool *spool)
{
    output_close(&spool->file);
    free(spool->frames);
}
