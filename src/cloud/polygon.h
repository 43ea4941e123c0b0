/* Cuts a polygon into triangles. */
#pragma once

#include "cloud/cloud.h"

/* As many as a PLY's usual count, a byte, can state. */
enum { POLYGON_CORNERS_MAX = UINT8_MAX };

/*
 * `corners` are from 3 to POLYGON_CORNERS_MAX of the cloud's points. `triangles` gets `count` - 2
 * faces that wind as the polygon does, and whose corners are places in that list.
 */
void polygon_triangulate(const Cloud *cloud, const uint32_t *corners, size_t count,
                         Face *triangles);
