#include "mesh/fans.h"

#include <stdlib.h>

bool fans_build(Fans *fans, const Mesh *mesh, Error *error)
{
    fans_free(fans);
    if (mesh->face_count > UINT32_MAX / 3)
        return fail(error, "the mesh has too many faces to work on; raise --voxel");
    uint32_t count = 3 * (uint32_t)mesh->face_count;
    uint32_t *firsts = fans->firsts = calloc(mesh->vertex_count + 2, sizeof *firsts);
    fans->corners = malloc((count + (size_t)1) * sizeof *fans->corners);
    if (!firsts || !fans->corners)
        return fail_memory(error);
    /* A counting sort. Filling it in moves each vertex's start down by one place. */
    for (uint32_t corner = 0; corner < count; corner++)
        firsts[*corner_vertex(mesh, corner, 0) + 2]++;
    for (size_t i = 2; i < mesh->vertex_count + 2; i++)
        firsts[i] += firsts[i - 1];
    for (uint32_t corner = 0; corner < count; corner++)
        fans->corners[firsts[*corner_vertex(mesh, corner, 0) + 1]++] = corner;
    return true;
}

uint32_t fans_find_edge(const Fans *fans, const Mesh *mesh, uint32_t from, uint32_t to)
{
    for (uint32_t i = fans->firsts[from]; i < fans->firsts[from + 1]; i++)
        if (*corner_vertex(mesh, fans->corners[i], 1) == to)
            return fans->corners[i];
    return NO_CORNER;
}

void fans_free(Fans *fans)
{
    free(fans->firsts);
    free(fans->corners);
    *fans = (Fans){0};
}
