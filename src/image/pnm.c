/* PGM and PPM, binary (P5, P6) and plain (P2, P3). */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "image/decoders.h"

/* The file's closing NUL stops every scan. */
static bool next_number(const char **cursor, size_t *value)
{
    const char *at = *cursor;
    while (isspace((unsigned char)*at) || *at == '#')
        at += *at == '#' ? strcspn(at, "\r\n") : 1;
    if (!isdigit((unsigned char)*at))
        return false;
    char *end;
    *value = strtoul(at, &end, 10);
    *cursor = end;
    return true;
}

static bool read_plain(const char *cursor, Image *image, Error *error)
{
    for (size_t i = 0, value; i < image->pixels.size / image->type; i++) {
        if (!next_number(&cursor, &value) || value > image->white)
            return image_fail_damaged(image, "PGM or PPM", "a sample is missing or too large",
                                      error);
        if (image->type == SAMPLE_U8)
            image->pixels.data[i] = (uint8_t)value;
        else
            ((uint16_t *)image->pixels.data)[i] = (uint16_t)value;
    }
    return cursor[strspn(cursor, " \t\r\n")] != 'P' ||
           image_fail_several(image, "this PGM or PPM", error);
}

static bool read_binary(const char *cursor, const Bytes *file, Image *image, Error *error)
{
    /* One blank ends the header; Windows programs write two, and then the size tells. */
    size_t left = file->size - (size_t)(cursor - (const char *)file->data);
    size_t blanks = strncmp(cursor, "\r\n", 2) == 0 && left >= image->pixels.size + 2 ? 2 : 1;
    if (!isspace((unsigned char)*cursor) || left - blanks < image->pixels.size)
        return image_fail_damaged(image, "PGM or PPM", "the file ends early", error);
    const uint8_t *samples = (const uint8_t *)cursor + blanks;
    const uint8_t *after = samples + image->pixels.size;
    if (left - blanks > 2 * image->pixels.size && memchr(after, 'P', 2))
        return image_fail_several(image, "this PGM or PPM", error);
    if (image->type == SAMPLE_U8)
        memcpy(image->pixels.data, samples, image->pixels.size);
    else
        for (size_t i = 0; i < image->pixels.size / 2; i++)
            ((uint16_t *)image->pixels.data)[i] =
                (uint16_t)(samples[2 * i] << 8 | samples[2 * i + 1]);
    return true;
}

bool pnm_decode(ImageReader *reader, Image *image, Error *error)
{
    char kind = (char)reader->file.data[1];
    const char *cursor = (const char *)reader->file.data + 2;
    ImageShape shape = {.channels = kind == '3' || kind == '6' ? 3 : 1};
    size_t white;
    if (!next_number(&cursor, &shape.width) || !next_number(&cursor, &shape.height) ||
        !next_number(&cursor, &white) || white == 0 || white > UINT16_MAX)
        return image_fail_damaged(image, "PGM or PPM", "a bad header", error);
    shape.type = white > UINT8_MAX ? SAMPLE_U16 : SAMPLE_U8;
    if (!image_allocate(image, shape, error))
        return false;
    image->white = (unsigned)white;
    return kind < '5' ? read_plain(cursor, image, error)
                      : read_binary(cursor, &reader->file, image, error);
}
