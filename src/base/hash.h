/* Non-cryptographic hashes: they do not resist deliberate collisions. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Mixes the bytes into `hash`, by FNV-1a. Start from 0. */
static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    hash ^= 0xCBF29CE484222325U;
    for (const uint8_t *byte = data; size-- > 0; byte++)
        hash = (hash ^ *byte) * 0x100000001B3U;
    return hash;
}

/* Includes the terminating NUL, so that "ab", "c" and "a", "bc" hash differently. */
static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text) + 1);
}

/* Hashes the values as floats, the precision that the kernels use. -0 counts as 0. */
static inline uint64_t hash_numbers(uint64_t hash, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = hash_bytes(hash, &(float){(float)values[i] + 0.0F}, sizeof(float));
    return hash;
}

/* Hashes a grid cell's coordinates for a hash table. */
static inline uint32_t hash_cell(uint32_t x, uint32_t y, uint32_t z)
{
    uint64_t mixed = x * 0x9E3779B97F4A7C15U + y * 0xC2B2AE3D27D4EB4FU + z * 0x165667B19E3779F9U;
    return (uint32_t)(mixed >> 32);
}
