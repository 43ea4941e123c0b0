/*
 * Cuts a mesh into manifold sheets at its singular vertices, after Gueziec et al., "Cutting and
 * Stitching: Converting Sets of Polygons to Manifold Surfaces", TVCG 2001. The faces round a vertex
 * form a directed graph on its neighbours. We split that into simple paths and cycles, so no edge
 * is cut open and nothing needs stitching.
 */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "mesh/fans.h"
#include "mesh/mend.h"

/* A copy moves this share of the way into its sheet, as readers of STL weld by position. */
#define NUDGE 0.02F

typedef struct {
    Mesh *mesh;
    uint32_t *originals; /* of each new vertex */
    size_t count;
    Error *error;
} Splitter;

static bool is_collapsed(const Face *face)
{
    const uint32_t *c = face->corners;
    return c[0] == c[1] || c[1] == c[2] || c[2] == c[0];
}

static void swap(uint32_t *a, uint32_t *b)
{
    uint32_t first = *a;
    *a = *b;
    *b = first;
}

/* Returns the place of the first corner whose face has `vertex` so many steps on, or `end`. */
static size_t find(const Mesh *mesh, const uint32_t *corners, size_t first, size_t end,
                   uint32_t steps, uint32_t vertex)
{
    while (first < end && *corner_vertex(mesh, corners[first], steps) != vertex)
        first++;
    return first;
}

/* Brings one simple path or cycle of faces to the front, and returns its length. */
static size_t take_sheet(const Mesh *mesh, uint32_t *corners, size_t count, bool *is_cycle)
{
    size_t start = 0, length = 1;
    while (start < count &&
           find(mesh, corners, 0, count, 2, *corner_vertex(mesh, corners[start], 1)) < count)
        start++;
    swap(corners, corners + start % count);
    for (;; length++) {
        uint32_t last = *corner_vertex(mesh, corners[length - 1], 2);
        size_t loop = find(mesh, corners, 0, length, 1, last);
        size_t next = find(mesh, corners, length, count, 1, last);
        *is_cycle = loop < length;
        for (size_t i = loop; i < length; i++)
            swap(corners + i - loop, corners + i);
        if (*is_cycle || next == count)
            return *is_cycle ? length - loop : length;
        swap(corners + length, corners + next);
    }
}

static bool split_vertex(Splitter *splitter, uint32_t vertex, uint32_t *corners, size_t total)
{
    Mesh *mesh = splitter->mesh;
    size_t count = 0, length;
    for (size_t i = 0; i < total; i++)
        if (!is_collapsed(&mesh->faces[corners[i] / 3]))
            corners[count++] = corners[i];
    for (bool is_taken = false, is_cycle; count > 0; corners += length, count -= length) {
        length = take_sheet(mesh, corners, count, &is_cycle);
        if (is_cycle && length == 2) { /* two faces back to back enclose nothing */
            mesh->faces[corners[0] / 3] = mesh->faces[corners[1] / 3] = (Face){{0}};
            continue;
        }
        for (size_t i = 0; is_taken && i < length; i++)
            *corner_vertex(mesh, corners[i], 0) = (uint32_t)(mesh->vertex_count + splitter->count);
        if (is_taken &&
            !ARRAY_APPEND(splitter->originals, splitter->count, splitter->error, vertex))
            return false;
        is_taken = true;
    }
    return true;
}

static void nudge_copies(Mesh *mesh, size_t first_copy)
{
    for (uint32_t corner = 0; corner < 3 * mesh->face_count; corner++) {
        uint32_t vertex = *corner_vertex(mesh, corner, 0);
        const float *next = mesh->positions[*corner_vertex(mesh, corner, 1)],
                    *last = mesh->positions[*corner_vertex(mesh, corner, 2)];
        for (int axis = 0; vertex >= first_copy && axis < 3; axis++) {
            float *own = &mesh->positions[vertex][axis];
            *own += NUDGE * ((next[axis] + last[axis]) / 2 - *own);
        }
    }
}

bool mesh_unpinch(Mesh *mesh, Error *error)
{
    Fans fans = {0};
    Splitter splitter = {.mesh = mesh, .error = error};
    size_t count = mesh->vertex_count, kept = 0;
    bool ok = fans_build(&fans, mesh, error);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = split_vertex(&splitter, i, fans.corners + fans.firsts[i],
                          fans.firsts[i + 1] - fans.firsts[i]);
    for (size_t i = 0; i < mesh->face_count; i++)
        if (!is_collapsed(&mesh->faces[i]))
            mesh->faces[kept++] = mesh->faces[i];
    mesh->face_count = kept;
    ok = ok && mesh_repeat_vertices(mesh, splitter.originals, splitter.count, error);
    if (ok && splitter.count)
        nudge_copies(mesh, count);
    free(splitter.originals);
    fans_free(&fans);
    return ok;
}
