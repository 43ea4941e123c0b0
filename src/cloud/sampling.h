/* Picks points at random, each as likely as any other. The same seed gives the same points. */
#pragma once

#include "base/memory.h"
#include "cloud/cloud.h"

enum { SAMPLE_POINTS_MAX = 100000000 };

/* Mixes a name into the user's seed, so that each cloud gets its own draw. */
uint64_t sampling_seed(long seed, const char *name);

/*
 * Replaces the points of a cloud that has some, and no faces, by exactly `count` in `storage`. If
 * it has fewer, all are repeated as often as they fit, and the rest are drawn.
 */
bool sampling_draw(Cloud *cloud, size_t count, uint64_t seed, Bytes *storage, Error *error);

/* Up to `capacity` points of a cloud that comes in parts. Set the first two, and zero the rest. */
typedef struct {
    size_t capacity;
    uint64_t random;
    uint64_t seen;
    Cloud cloud; /* in no order; it borrows from `records` */
    Bytes records, drawn;
} Reservoir;

bool reservoir_add(Reservoir *reservoir, const Cloud *part, Error *error);
void reservoir_free(Reservoir *reservoir);
