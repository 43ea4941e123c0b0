/* Seeded random numbers. Any value is a good first state. */
#pragma once

#include <stdint.h>

/* SplitMix64, scaled by a product. Integers only, so that every machine draws alike. */
static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return (uint64_t)((__uint128_t)(bits ^ bits >> 31) * bound >> 64);
}
