/* Paints an album's photos on a mesh. */
#pragma once

#include "texture/album.h"
#include "texture/fused_colors.h"

/*
 * Gives a mesh with normals its texture, of at most `side_max` pixels each way. The album must have
 * a photo, and loses its images.
 */
bool texture_paint(Mesh *mesh, Album *album, const FusedColors *colors, int side_max,
                   DeviceQueue *queue, Error *error);
