/* Unwraps a mesh into the charts of an atlas. */
#pragma once

#include "mesh/mesh.h"

/*
 * Sets the size of the mesh's texture and its `uvs`, in texels. A face gets about the texels a
 * metre that `resolutions` gives it, or fewer if the atlas would exceed `side_max`. The mesh must
 * have normals.
 */
bool charts_unwrap(Mesh *mesh, const float *resolutions, double voxel, int side_max, Error *error);
