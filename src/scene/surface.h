/* A volume's surface as a welded mesh, by marching cubes on the device. See cl/scene/cubes.cl. */
#pragma once

#include "scene/volume.h"

/* Empty when zeroed. */
typedef struct {
    Cloud mesh; /* it borrows from the buffers; some of its vertices are in no face */
    DeviceBuffer vertices, faces;
} Surface;

/*
 * Meshes what at least `min_views` frames saw, in an order that depends only on the volume's
 * contents. Vertices that got no colour are painted `uncolored`. It finishes the queue.
 */
bool surface_extract(Surface *surface, Volume *volume, DeviceQueue *queue, unsigned min_views,
                     const uint8_t uncolored[3], Error *error);
void surface_free(Surface *surface);
