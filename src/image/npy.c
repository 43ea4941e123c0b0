/* NumPy arrays of shape (h, w) or (h, w, 1). */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "image/decoders.h"

enum { HEADER_MAX = 4096 };

typedef struct {
    size_t data_offset, item_size;
    bool big_endian, column_major;
    ImageShape shape;
} Layout;

/* What follows `'key':` in the header's Python dictionary, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : "";
}

static bool read_type(const char *descr, Layout *layout)
{
    static const struct {
        const char *code;
        SampleType type;
    } types[] = {{"u1", SAMPLE_U8}, {"u2", SAMPLE_U16}, {"f4", SAMPLE_F32}, {"f8", SAMPLE_F32}};
    for (size_t i = 0; strlen(descr) > 4 && descr[4] == descr[0] && i < COUNT_OF(types); i++) {
        if (strncmp(descr + 2, types[i].code, 2) == 0) {
            layout->shape.type = types[i].type;
            layout->item_size = (size_t)(descr[3] - '0');
            layout->big_endian = descr[1] == '>';
            return true;
        }
    }
    return false;
}

static bool read_shape(const char *tuple, ImageShape *shape)
{
    size_t sides[3] = {0, 0, 1}, count = 0;
    if (*tuple != '(')
        return false;
    for (tuple += 1 + strspn(tuple + 1, " "); isdigit((unsigned char)*tuple) && count < 3;) {
        char *end;
        sides[count++] = strtoul(tuple, &end, 10);
        tuple = end + strspn(end, "L, ");
    }
    shape->height = sides[0];
    shape->width = sides[1];
    shape->channels = 1;
    return *tuple == ')' && count >= 2 && sides[2] == 1;
}

static bool read_layout(const ByteView *file, const Image *image, Layout *layout, Error *error)
{
    /* After the magic and the version comes the header's length: 2 bytes in version 1, else 4. */
    size_t start = file->size > 12 && file->data[6] == 1 ? 10 : 12, length = 0;
    if (file->size > start)
        memcpy(&length, file->data + 8, start - 8);
    if (length == 0 || length >= HEADER_MAX || length > file->size - start)
        return image_fail_damaged(image, "NPY", "a bad header", error);
    char header[HEADER_MAX] = {0};
    memcpy(header, file->data + start, length);
    layout->data_offset = start + length;
    layout->column_major = *value_of(header, "fortran_order") == 'T';

    const char *descr = value_of(header, "descr"), *shape = value_of(header, "shape");
    if (!read_type(descr, layout))
        return fail(error, "%s: dtype %.*s is not depth; save it as uint16, float32 or float64",
                    image->label, (int)strcspn(descr, ",}"), descr);
    if (!read_shape(shape, &layout->shape))
        return fail(error, "%s: shape %.*s) is not one image; save it as (h, w) or (h, w, 1)",
                    image->label, (int)strcspn(shape, ")"), shape);
    return true;
}

static void copy_item(const uint8_t *from, const Layout *layout, uint8_t *to)
{
    uint8_t item[sizeof(double)] = {0};
    for (size_t i = 0; i < layout->item_size; i++)
        item[i] = from[layout->big_endian ? layout->item_size - 1 - i : i];
    if (layout->item_size == sizeof(double)) {
        double wide;
        memcpy(&wide, item, sizeof wide);
        float narrow = (float)wide;
        memcpy(item, &narrow, sizeof narrow);
    }
    memcpy(to, item, layout->shape.type);
}

bool npy_decode(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error)
{
    (void)scratch;
    Layout layout = {0};
    if (!read_layout(file, image, &layout, error) || !image_allocate(image, layout.shape, error))
        return false;
    size_t count = image_pixel_count(image), width = layout.shape.width;
    if (count * layout.item_size > file->size - layout.data_offset)
        return image_fail_damaged(image, "NPY", "the file ends early", error);

    const uint8_t *items = file->data + layout.data_offset;
    if (!layout.big_endian && !layout.column_major && layout.item_size == image->type) {
        memcpy(image->pixels.data, items, image->pixels.size);
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        size_t from = layout.column_major ? i % width * layout.shape.height + i / width : i;
        copy_item(items + from * layout.item_size, &layout, image->pixels.data + i * image->type);
    }
    return true;
}
