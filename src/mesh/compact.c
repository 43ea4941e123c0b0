/* Removes the vertices that are in no face, in place. The mesh must have no normals yet. */
#include <stdlib.h>
#include <string.h>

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
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (!remap[i])
            continue;
        memmove(mesh->positions[kept], mesh->positions[i], sizeof *mesh->positions);
        if (mesh->colors)
            memmove(mesh->colors[kept], mesh->colors[i], sizeof *mesh->colors);
        if (mesh->sources)
            mesh->sources[kept] = mesh->sources[i];
        mesh->views[kept] = mesh->views[i];
        remap[i] = kept++;
    }
    mesh->vertex_count = kept;
    for (size_t i = 0; i < mesh->face_count; i++)
        for (int k = 0; k < 3; k++)
            mesh->faces[i].corners[k] = remap[mesh->faces[i].corners[k]];
    free(remap);
    return true;
}
