/* Numbers as binary files store them. The functions are inline, as they run for each pixel. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum { STORED_BOOL, STORED_UNSIGNED, STORED_SIGNED, STORED_FLOAT } StoredKind;

typedef struct {
    StoredKind kind;
    size_t size;     /* in bytes */
    bool is_swapped; /* its bytes are not in the host's order */
} StoredType;

static inline bool stored_is_known(StoredType stored)
{
    size_t size = stored.size;
    if (stored.kind == STORED_BOOL)
        return size == 1;
    return size == 2 || size == 4 || size == 8 || (size == 1 && stored.kind != STORED_FLOAT);
}

/* A copy of a constant size is one instruction; that of a variable size is a call. */
static inline uint64_t stored_bits(const uint8_t *from, StoredType stored)
{
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (stored.size) {
    case 1:
        return *from;
    case 2:
        memcpy(&two, from, sizeof two);
        return stored.is_swapped ? __builtin_bswap16(two) : two;
    case 4:
        memcpy(&four, from, sizeof four);
        return stored.is_swapped ? __builtin_bswap32(four) : four;
    default:
        memcpy(&eight, from, sizeof eight);
        return stored.is_swapped ? __builtin_bswap64(eight) : eight;
    }
}

static inline float float_of_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* IEEE 754 binary16: a sign, 5 bits of exponent with a bias of 15, and 10 of fraction. */
static inline float float_of_half(uint32_t bits)
{
    uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
    uint32_t wide_exponent = exponent == 31 ? 255 : exponent - 15 + 127;
    float size = exponent == 0 ? (float)fraction * 0x1p-24F
                               : float_of_bits(wide_exponent << 23 | fraction << 13);
    return bits >> 15 ? -size : size;
}

static inline float stored_float(uint64_t bits, size_t size)
{
    double wide;
    memcpy(&wide, &bits, sizeof wide);
    return size == 2   ? float_of_half((uint32_t)bits)
           : size == 4 ? float_of_bits((uint32_t)bits)
                       : (float)wide;
}

static inline bool stored_is_negative(uint64_t bits, StoredType stored)
{
    return stored.kind == STORED_SIGNED && bits >> (8 * stored.size - 1);
}

/* Negative integers become 0. */
static inline uint64_t stored_natural(uint64_t bits, StoredType stored)
{
    if (stored.kind == STORED_BOOL)
        return bits != 0;
    return stored_is_negative(bits, stored) ? 0 : bits;
}

static inline double stored_number(const uint8_t *from, StoredType stored)
{
    uint64_t bits = stored_bits(from, stored);
    double wide;
    memcpy(&wide, &bits, sizeof wide);
    if (stored.kind == STORED_FLOAT)
        return stored.size == sizeof wide ? wide : stored_float(bits, stored.size);
    if (stored_is_negative(bits, stored))
        return -(double)(-bits & UINT64_MAX >> (64 - 8 * stored.size));
    return (double)stored_natural(bits, stored);
}
