#include "mesh/mesh.h"

#include <stdlib.h>
#include <string.h>

#define VERTEX_ARRAYS(ROW) ROW(positions) ROW(normals) ROW(colors) ROW(views) ROW(sources)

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

void mesh_copy_vertex(Mesh *mesh, size_t from, size_t to)
{
#define COPY(array)                                                                                \
    if (mesh->array)                                                                               \
        memmove(mesh->array + to, mesh->array + from, sizeof *mesh->array);
    VERTEX_ARRAYS(COPY)
}

/* An array that is absent stays so. One that cannot grow is kept, and clears `ok`. */
static void *grown(void *array, size_t size, bool *ok)
{
    void *larger = array ? realloc(array, size) : NULL;
    *ok &= larger || !array;
    return larger ? larger : array;
}

bool mesh_repeat_vertices(Mesh *mesh, const uint32_t *vertices, size_t count, Error *error)
{
    bool ok = true;
#define GROW(array)                                                                                \
    mesh->array = grown(mesh->array, (mesh->vertex_count + count + 1) * sizeof *mesh->array, &ok);
    VERTEX_ARRAYS(GROW)
    for (size_t i = 0; ok && i < count; i++)
        mesh_copy_vertex(mesh, vertices[i], mesh->vertex_count++);
    return ok || fail_memory(error);
}

void mesh_free(Mesh *mesh)
{
#define FREE(array) free(mesh->array);
    VERTEX_ARRAYS(FREE)
    free(mesh->faces);
    free(mesh->texture.pixels);
    free(mesh->texture.uvs);
    *mesh = (Mesh){0};
}
