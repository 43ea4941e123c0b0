/* Removes the vertices that are in no face. */
#include <stdlib.h>

#include "mesh/steps.h"

bool mesh_compact(Mesh *mesh, const MeshSettings *settings, Error *error)
{
    (void)settings;
    /* First 1 for a vertex that is used, and then its new index. */
    uint32_t *remap = calloc(mesh->vertex_count + 1, sizeof *remap), kept = 0;
    if (!remap)
        return fail_memory(error);
    for (size_t i = 0; i < mesh->face_count; i++)
        for (int k = 0; k < 3; k++)
            remap[mesh->faces[i].corners[k]] = 1;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (remap[i])
            mesh_copy_vertex(mesh, i, remap[i] = kept++);
    mesh->vertex_count = kept;
    for (size_t i = 0; i < mesh->face_count; i++)
        for (int k = 0; k < 3; k++)
            mesh->faces[i].corners[k] = remap[mesh->faces[i].corners[k]];
    free(remap);
    return true;
}
