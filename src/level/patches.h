/* A surface as a few thousand small flat pieces, which is all that levelling needs of it. */
#pragma once

#include "cloud/cloud.h"

typedef struct {
    double position[3], normal[3];
    double weight; /* the number of sampled points in it */
    double spread; /* their variance along its shorter side */
} Patch;

/* Empty when zeroed. Its owner frees `items`. */
typedef struct {
    Patch *items;
    size_t count;
    double weight;     /* of all sampled points, flat or not */
    bool is_two_sided; /* the normals' signs mean nothing */
} Patches;

static inline const Patch *patches_end(const Patches *patches)
{
    return patches->count ? patches->items + patches->count : patches->items;
}

/* So many points show a whole scene well enough, and take a few milliseconds. */
enum { PATCHES_POINTS = 1 << 15 };

/*
 * Adds the patches of a sample of `count` points, which a mesh gives by area. They face as its
 * triangles do. Loose points face as their normals do, or else toward `eye`; if that is NULL, they
 * are two-sided, as programs that know no camera give normals any sign.
 */
bool patches_add(Patches *patches, const Cloud *cloud, const double eye[3], size_t count,
                 Error *error);
