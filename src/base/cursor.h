/* Reads fields from bytes. Past the end it gives zeros and fails, so one check suffices. */
#pragma once

#include <string.h>

#include "base/memory.h"

/* It borrows the bytes. */
typedef struct {
    ByteView bytes;
    size_t at;
    bool is_big_endian;
    bool aligns; /* each number starts at a multiple of its size */
    bool has_failed;
} Cursor;

static inline size_t cursor_left(const Cursor *cursor)
{
    return cursor->bytes.size - cursor->at;
}

/* The next `size` bytes, or none. */
static inline ByteView cursor_take(Cursor *cursor, uint64_t size)
{
    cursor->has_failed |= size > cursor_left(cursor);
    if (cursor->has_failed || size == 0)
        return (ByteView){(const uint8_t *)"", 0};
    cursor->at += size;
    return (ByteView){cursor->bytes.data + cursor->at - size, size};
}

/* An unsigned integer of up to 8 bytes. */
static inline uint64_t cursor_uint(Cursor *cursor, size_t size)
{
    if (cursor->aligns)
        cursor_take(cursor, -cursor->at % size);
    ByteView field = cursor_take(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; i < field.size; i++)
        value = value << 8 | field.data[cursor->is_big_endian ? i : size - 1 - i];
    return value;
}

static inline uint32_t cursor_u32(Cursor *cursor)
{
    return (uint32_t)cursor_uint(cursor, 4);
}

static inline float cursor_float(Cursor *cursor)
{
    union {
        uint32_t bits;
        float value;
    } number = {cursor_u32(cursor)};
    return number.value;
}

static inline double cursor_double(Cursor *cursor)
{
    union {
        uint64_t bits;
        double value;
    } number = {cursor_uint(cursor, 8)};
    return number.value;
}

/* Bytes that follow their 32-bit count. */
static inline ByteView cursor_counted(Cursor *cursor)
{
    return cursor_take(cursor, cursor_u32(cursor));
}

static inline ByteView view_of_text(const char *text)
{
    return (ByteView){(const uint8_t *)text, strlen(text)};
}

static inline bool view_starts_with(ByteView view, const char *start)
{
    return view.size >= strlen(start) && memcmp(view.data, start, strlen(start)) == 0;
}

static inline bool view_equals(ByteView view, const char *text)
{
    return view.size == strlen(text) && view_starts_with(view, text);
}

/* A name from a file, such as a topic's. A longer one is cut short. */
typedef struct {
    char text[256];
} ShortText;

static inline ShortText view_text(ByteView view)
{
    ShortText copy = {""};
    if (view.size)
        memcpy(copy.text, view.data, view.size < sizeof copy ? view.size : sizeof copy - 1);
    return copy;
}
