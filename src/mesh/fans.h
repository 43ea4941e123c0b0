/* The faces around each vertex of a mesh. */
#pragma once

#include "mesh/mesh.h"

/* Empty when zeroed. It owns its arrays. Corner 3 f + k is the kth of face f. */
typedef struct {
    uint32_t *firsts; /* vertex v has the corners from firsts[v] up to firsts[v + 1] */
    uint32_t *corners;
} Fans;

#define NO_CORNER UINT32_MAX

/* Replaces what `fans` held. Call fans_free whatever the result. */
bool fans_build(Fans *fans, const Mesh *mesh, Error *error);
/* Returns the corner at `from` of a face whose next corner is at `to`, or NO_CORNER. */
uint32_t fans_find_edge(const Fans *fans, const Mesh *mesh, uint32_t from, uint32_t to);
void fans_free(Fans *fans);

/* The vertex that lies `steps` corners further round the face. */
static inline uint32_t *corner_vertex(const Mesh *mesh, uint32_t corner, uint32_t steps)
{
    return &mesh->faces[corner / 3].corners[(corner + steps) % 3];
}
