#include "cloud/format.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT_DIGITS_MAX = 20 }; /* of a size_t */

RecordLayout style_layout(const CloudStyle *style, bool has_color)
{
    return record_layout(style->normals, has_color ? style->format->color_type : TYPE_ABSENT,
                         style->labels ? style->format->label_type : TYPE_ABSENT);
}

size_t style_columns(const CloudStyle *style, bool has_color)
{
    return 3U + 3 * style->normals + 3 * has_color + style->labels;
}

void header_add(Header *header, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    header->size += (size_t)vsnprintf(header->text + header->size, HEADER_MAX - header->size,
                                      format, arguments);
    va_end(arguments);
}

void header_add_word(Header *header, uint32_t word)
{
    memcpy(header->text + header->size, &word, sizeof word);
    header->size += sizeof word;
}

int header_padding(const Provenance *provenance, size_t first_count, size_t second_count)
{
    int used =
        snprintf(NULL, 0, "%s%zu%zu", provenance_words(provenance).text, first_count, second_count);
    int origin = (int)strlen(provenance_origin(provenance).text); /* it is known from the start */
    return PROVENANCE_WORDS_MAX + origin + 2 * COUNT_DIGITS_MAX - used;
}

size_t point_as_numbers(const Point *point, const RecordLayout *layout, char *row)
{
    /* Nine digits bring every float back exactly. The program never leaves the "C" locale. */
    const float *p = point->position, *n = point->normal;
    const uint8_t *c = point->color;
    AttributeType color_type = layout->attributes[ATTRIBUTE_COLOR].type;
    int size = sprintf(row, "%.9g %.9g %.9g", p[0], p[1], p[2]);
    if (layout->attributes[ATTRIBUTE_NORMAL].type)
        size += sprintf(row + size, " %.9g %.9g %.9g", n[0], n[1], n[2]);
    if (color_type == TYPE_BGR0)
        size += sprintf(row + size, " %d", c[0] << 16 | c[1] << 8 | c[2]);
    else if (color_type)
        size += sprintf(row + size, " %d %d %d", c[0], c[1], c[2]);
    if (layout->attributes[ATTRIBUTE_LABEL].type)
        size += sprintf(row + size, " %u", point->label);
    row[size++] = '\n';
    return (size_t)size;
}

bool header_has_magic(const char *start, size_t size, const char *magic)
{
    return size > 0 && strncmp(start, magic, size < strlen(magic) ? size : strlen(magic)) == 0;
}

const char *header_next_line(const char *line)
{
    const char *end = strchr(line, '\n');
    return end ? end + 1 : NULL;
}

size_t header_last_number(const char *line)
{
    const char *space = memrchr(line, ' ', strcspn(line, "\n"));
    return space ? strtoul(space, NULL, 10) : 0;
}

uint32_t header_word(const char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}
