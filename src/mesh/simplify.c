/* Edge collapses by quadric error, with meshoptimizer. */
#include <float.h>
#include <meshoptimizer.h>

#include "base/library.h"
#include "mesh/steps.h"

#define MESHOPT_FUNCTIONS(ROW) ROW(meshopt_simplify) ROW(meshopt_simplifyScale)
LIBRARY_DEFINE(meshoptimizer, MESHOPT_SONAME, MESHOPT_FUNCTIONS)

bool mesh_simplify(Mesh *mesh, const MeshSettings *settings, Error *error)
{
    if (!settings->max_faces || mesh->face_count <= settings->max_faces)
        return true;
    if (!library_load(&meshoptimizer.library, "--faces", error))
        return false;
    uint32_t *corners = mesh->faces->corners;
    mesh->face_count =
        meshoptimizer.meshopt_simplify(corners, corners, 3 * mesh->face_count, *mesh->positions,
                                       mesh->vertex_count, sizeof *mesh->positions,
                                       3 * settings->max_faces, FLT_MAX, 0, NULL) /
        3;
    return true;
}
