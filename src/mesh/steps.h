/* The steps between marching cubes and the writer. Each changes the mesh in place. */
#pragma once

#include "mesh/mesh.h"

typedef struct {
    const Bounds *crop; /* borrowed; NULL for none */
    int min_views;      /* 0: drop only what other frames contradict */
    int min_faces;      /* of a connected piece; -1: drop only specks */
    size_t max_faces;   /* 0 for no limit */
    float max_error; /* in metres: how far simplifying may move the surface, unless `max_faces` is
                        set */
    bool welds;      /* before simplifying, join the vertices that lie in one place */
    int threads;
    bool wants_normals;
} MeshSettings;

/* In the order in which they run. ROW(crop) stands for `mesh_crop` in crop.c. */
#define MESH_STEPS(ROW)                                                                            \
    ROW(crop) ROW(drop_unseen) ROW(drop_pieces) ROW(simplify) ROW(compact) ROW(add_normals)

typedef bool MeshStep(Mesh *mesh, const MeshSettings *settings, Error *error);
#define DECLARE_MESH_STEP(name) MeshStep mesh_##name;
MESH_STEPS(DECLARE_MESH_STEP)

static inline bool mesh_run_steps(Mesh *mesh, const MeshSettings *settings, Error *error)
{
#define RUN_MESH_STEP(name) mesh_##name(mesh, settings, error) &&
    return MESH_STEPS(RUN_MESH_STEP) true;
}

typedef bool VertexTest(const Mesh *mesh, uint32_t vertex, const void *context);

/* Keeps the faces whose corners all pass, in order, and returns how many it dropped. */
static inline size_t mesh_keep_faces(Mesh *mesh, VertexTest *passes, const void *context)
{
    size_t count = mesh->face_count, kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *corners = mesh->faces[i].corners;
        if (passes(mesh, corners[0], context) && passes(mesh, corners[1], context) &&
            passes(mesh, corners[2], context))
            mesh->faces[kept++] = mesh->faces[i];
    }
    mesh->face_count = kept;
    return count - kept;
}
