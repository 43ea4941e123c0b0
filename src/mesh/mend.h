/* Repairs what edge collapses break. Neither adds a face, or opens a closed mesh. */
#pragma once

#include "mesh/mesh.h"

/*
 * Gives each sheet that meets at a vertex a copy of that vertex, and drops the faces that have
 * collapsed, so that the mesh is manifold.
 */
bool mesh_unpinch(Mesh *mesh, Error *error);
/*
 * Mends flipped faces of a manifold mesh, whose `normals` are those of the surface before it was
 * simplified. If it `has_changed` any, call mesh_unpinch and then this again. It also lays down
 * steep slivers that are narrower than `slack`.
 */
bool mesh_unflip(Mesh *mesh, double slack, bool *has_changed, Error *error);
