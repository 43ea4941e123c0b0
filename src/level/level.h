/* Which way is up, where the floor is, and how the walls run. Nothing here owns any memory. */
#pragma once

#include "cloud/provenance.h"
#include "level/patches.h"

typedef struct {
    bool has_up;       /* gravity or the surface shows it; else the cameras give a guess, or z */
    const char *doubt; /* NULL if it has a floor, or else the cause, as a static clause */
    /*
     * Always rigid: to z up, with the main walls along x and y, and x as near to the old x as that
     * allows. The origin moves only along z, onto the floor or the table if there is one.
     */
    Transform floor_from_cloud;
} Level;

/* For both, the viewpoints may be empty, and lengths are metres. They fail only for memory. */
bool level_of_patches(const Patches *patches, const Viewpoints *viewpoints, Level *level,
                      Error *error);
/* Of a mesh, or of points with or without normals. */
bool level_of_cloud(const Cloud *cloud, const Viewpoints *viewpoints, Level *level, Error *error);

/* Up for showing: the world's own axis if that is up, and zeros unless the level `has_up`. */
void level_up(const Level *level, const Viewpoints *viewpoints, double up[3]);
/*
 * Gives a GLB, the preview and the viewer the cloud's up, by setting the provenance's `known_up`
 * unless it has one, and its `upright_from_output`. If it has no viewpoint, it gets one that
 * overlooks the cloud. `level` gets what was found.
 */
bool level_stand_upright(const Cloud *cloud, Provenance *provenance, Level *level, Error *error);
/* The cloud's extent along the level's x, y and z. */
void level_measure(const Level *level, const Cloud *cloud, double size[3]);
