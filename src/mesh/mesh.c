#include "mesh/mesh.h"

#include <stdlib.h>

bool mesh_allocate(Mesh *mesh, size_t vertex_count, size_t face_count, bool has_color, Error *error)
{
    size_t room = vertex_count + 1; /* malloc(0) may return NULL */
    *mesh = (Mesh){.vertex_count = vertex_count,
                   .face_count = face_count,
                   .positions = malloc(room * sizeof *mesh->positions),
                   .colors = has_color ? malloc(room * sizeof *mesh->colors) : NULL,
                   .views = calloc(room, 1),
                   .faces = malloc((face_count + 1) * sizeof(Face))};
    return (mesh->positions && (mesh->colors || !has_color) && mesh->views && mesh->faces) ||
           fail_memory(error);
}

void mesh_free(Mesh *mesh)
{
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->colors);
    free(mesh->views);
    free(mesh->sources);
    free(mesh->faces);
    free(mesh->texture.pixels);
    free(mesh->texture.uvs);
    *mesh = (Mesh){0};
}
