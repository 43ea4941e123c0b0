/* PGM and PPM, binary (P5, P6) and plain (P2, P3). */
#include <ctype.h>
#include <string.h>

#include "image/decoders.h"

/* The next byte of what is left of the file, or NUL at its end. */
static int peek(const ByteView *rest)
{
    return rest->size ? *rest->data : '\0';
}

static void skip(ByteView *rest, size_t count)
{
    rest->data += count;
    rest->size -= count;
}

/* Skips blanks and comments first. A number too large for any header or sample saturates. */
static bool next_number(ByteView *rest, size_t *value)
{
    for (bool in_comment = false; peek(rest); skip(rest, 1)) {
        in_comment = peek(rest) == '#' || (in_comment && !strchr("\r\n", peek(rest)));
        if (!in_comment && !isspace(peek(rest)))
            break;
    }
    if (!isdigit(peek(rest)))
        return false;
    for (*value = 0; isdigit(peek(rest)); skip(rest, 1))
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, peek(rest) - '0', value))
            *value = SIZE_MAX;
    return true;
}

static bool read_plain(ByteView rest, Image *image, Error *error)
{
    for (size_t i = 0, value; i < image->pixels.size / image->type; i++) {
        if (!next_number(&rest, &value) || value > image->white)
            return image_fail_damaged(image, "PGM or PPM", "a sample is missing or too large",
                                      error);
        if (image->type == SAMPLE_U8)
            image->pixels.data[i] = (uint8_t)value;
        else
            ((uint16_t *)image->pixels.data)[i] = (uint16_t)value;
    }
    while (peek(&rest) && strchr(" \t\r\n", peek(&rest)))
        skip(&rest, 1);
    return peek(&rest) != 'P' || image_fail_multiple(image, "this PGM or PPM", error);
}

static bool read_binary(ByteView rest, Image *image, Error *error)
{
    /* One blank ends the header. Windows programs write CRLF, which shows in the file's size. */
    size_t size = image->pixels.size;
    size_t blanks = rest.size >= size + 2 && memcmp(rest.data, "\r\n", 2) == 0 ? 2 : 1;
    if (!isspace(peek(&rest)) || rest.size - blanks < size)
        return image_fail_damaged(image, "PGM or PPM", "the file ends early", error);
    skip(&rest, blanks);
    const uint8_t *samples = rest.data;
    if (rest.size > 2 * size && memchr(samples + size, 'P', 2))
        return image_fail_multiple(image, "this PGM or PPM", error);
    if (image->type == SAMPLE_U8)
        memcpy(image->pixels.data, samples, size);
    else
        for (size_t i = 0; i < size / 2; i++)
            ((uint16_t *)image->pixels.data)[i] =
                (uint16_t)(samples[2 * i] << 8 | samples[2 * i + 1]);
    return true;
}

bool pnm_decode(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error)
{
    (void)scratch;
    uint8_t kind = file->data[1];
    ByteView rest = {file->data + 2, file->size - 2};
    ImageShape shape = {.channels = kind == '3' || kind == '6' ? 3 : 1};
    size_t white;
    if (!next_number(&rest, &shape.width) || !next_number(&rest, &shape.height) ||
        !next_number(&rest, &white) || white == 0 || white > UINT16_MAX)
        return image_fail_damaged(image, "PGM or PPM", "a bad header", error);
    shape.type = white > UINT8_MAX ? SAMPLE_U16 : SAMPLE_U8;
    if (!image_allocate(image, shape, error))
        return false;
    image->white = (unsigned)white;
    return (kind < '5' ? read_plain : read_binary)(rest, image, error);
}
