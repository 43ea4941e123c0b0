/* PBM, PGM and PPM, binary (P4, P5, P6) and plain (P1, P2, P3), and PFM (Pf, PF). */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/cursor.h"
#include "image/decoders.h"
#include "image/samples.h"
#include "text/number.h"

/* The next byte, or NUL at the end of the file. */
static int peek(const Cursor *in)
{
    return cursor_left(in) ? in->bytes.data[in->at] : '\0';
}

static void skip_blanks_and_comments(Cursor *in)
{
    for (bool in_comment = false; peek(in); in->at++) {
        in_comment = peek(in) == '#' || (in_comment && !strchr("\r\n", peek(in)));
        if (!in_comment && !isspace(peek(in)))
            break;
    }
}

/* A number too large for any header or sample saturates. */
static bool next_number(Cursor *in, size_t *value)
{
    skip_blanks_and_comments(in);
    if (!isdigit(peek(in)))
        return false;
    for (*value = 0; isdigit(peek(in)); in->at++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, peek(in) - '0', value))
            *value = SIZE_MAX;
    return true;
}

/* A PBM's digits need no blanks between them. Its 1 is black. */
static bool next_bit(Cursor *in, size_t *value)
{
    skip_blanks_and_comments(in);
    if (peek(in) != '0' && peek(in) != '1')
        return false;
    *value = peek(in) == '0';
    in->at++;
    return true;
}

static bool fail_damaged(const Image *image, const char *cause, Error *error)
{
    const char *name = image->is_low_bit_depth ? "PBM" : "PGM or PPM";
    return image_fail_damaged(image, image->format == IMAGE_PFM ? "PFM" : name, cause, error);
}

static bool read_plain(Cursor *in, Image *image, Error *error)
{
    for (size_t i = 0, value; i < image->pixels.size / image->type; i++) {
        bool ok = image->is_low_bit_depth ? next_bit(in, &value) : next_number(in, &value);
        if (!ok || value > image->white)
            return fail_damaged(image, "a sample is missing or too large", error);
        image_set_sample(image, image->type, i, (unsigned)value);
    }
    return true;
}

static void unpack_bitmap(const uint8_t *rows, size_t row_size, Image *image)
{
    uint8_t *to = image->pixels.data;
    for (int y = 0; y < image->height; y++, rows += row_size)
        for (size_t x = 0; x < (size_t)image->width; x++)
            *to++ = !packed_sample(rows, x, 1);
}

/* The `size` bytes after the header, or NULL. */
static const uint8_t *take_samples(Cursor *in, size_t size)
{
    /* One blank ends the header. Windows programs write CRLF, which shows in the file's size. */
    bool has_crlf = cursor_left(in) >= size + 2 && memcmp(in->bytes.data + in->at, "\r\n", 2) == 0;
    if (!isspace(peek(in)) || cursor_left(in) <= size)
        return NULL;
    in->at += has_crlf ? 2 : 1;
    return cursor_take(in, size).data;
}

static bool read_binary(Cursor *in, Image *image, Error *error)
{
    size_t bitmap_row = ((size_t)image->width + 7) / 8;
    size_t size = image->is_low_bit_depth ? bitmap_row * (size_t)image->height : image->pixels.size;
    const uint8_t *samples = take_samples(in, size);
    if (!samples)
        return fail_damaged(image, "the file ends early", error);
    if (image->is_low_bit_depth)
        unpack_bitmap(samples, bitmap_row, image);
    else
        memcpy(image->pixels.data, samples, size);
    if (BYTE_ORDER != BIG_ENDIAN)
        image_swap_bytes(image);
    return true;
}

bool pnm_decode(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error)
{
    (void)scratch;
    uint8_t kind = file->data[1];
    Cursor in = {.bytes = *file, .at = 2};
    ImageShape shape = {.channels = kind == '3' || kind == '6' ? 3 : 1};
    size_t white = 1;
    image->is_low_bit_depth = kind == '1' || kind == '4';
    if (!next_number(&in, &shape.width) || !next_number(&in, &shape.height) ||
        (!image->is_low_bit_depth && !next_number(&in, &white)) || white == 0 || white > UINT16_MAX)
        return fail_damaged(image, "a bad header", error);
    shape.type = white > UINT8_MAX ? SAMPLE_U16 : SAMPLE_U8;
    if (!image_allocate(image, shape, error))
        return false;
    image->white = (unsigned)white;
    bool ok = kind < '4' ? read_plain(&in, image, error) : read_binary(&in, image, error);
    image->encoded_size = in.at;
    return ok;
}

/* The header's last line. Its sign gives the byte order. Some writers pad it with spaces. */
static bool next_scale(Cursor *in, double *scale)
{
    skip_blanks_and_comments(in);
    size_t start = in->at;
    while (peek(in) && !strchr("\r\n", peek(in)))
        in->at++;
    ShortText text = view_text((ByteView){in->bytes.data + start, in->at - start});
    return number_parse(text.text, scale) && *scale != 0;
}

/* The bottom row comes first. As in OpenCV, the values are divided by the size of the scale. */
bool pfm_decode(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error)
{
    (void)scratch;
    Cursor in = {.bytes = *file, .at = 2};
    ImageShape shape = {.channels = file->data[1] == 'F' ? 3 : 1, .type = SAMPLE_F32};
    double scale;
    if (!next_number(&in, &shape.width) || !next_number(&in, &shape.height) ||
        !next_scale(&in, &scale))
        return fail_damaged(image, "a bad header", error);
    if (!image_allocate(image, shape, error))
        return false;
    StoredRun row = {{STORED_FLOAT, sizeof(float), (scale > 0) != (BYTE_ORDER == BIG_ENDIAN)},
                     take_samples(&in, image->pixels.size),
                     sizeof(float),
                     shape.width * (size_t)shape.channels};
    if (!row.first)
        return fail_damaged(image, "the file ends early", error);
    /* Bytes that are left over would show that the samples start elsewhere, or are doubles. */
    if (cursor_left(&in) > 0 && !isspace(peek(&in)) && peek(&in) != 'P')
        return fail_damaged(image, "it is longer than its header says", error);
    for (size_t y = shape.height; y-- > 0; row.first += row.count * row.step)
        samples_convert(row, image, y * row.count, 1);
    float *values = (float *)image->pixels.data;
    for (size_t i = 0; fabs(scale) != 1 && i < shape.height * row.count; i++)
        values[i] = (float)(values[i] / fabs(scale));
    samples_finish(row.type, image);
    image->encoded_size = in.at;
    return true;
}
