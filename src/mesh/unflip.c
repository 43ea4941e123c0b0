/*
 * A face is flipped if it turns its back on the surface that its corners lay in. Most are slivers
 * that have folded over a neighbour, and swapping the edge between the two unfolds them. Any other
 * is removed by the edge collapse that does the least harm. Noise also leaves slivers that stand
 * steeply on a flat wall and glint; they get the same swap, if it hardly moves the surface.
 */
#include <stdlib.h>

#include "base/vector.h"
#include "mesh/fans.h"
#include "mesh/mend.h"

/* As a cosine. A face that stands on edge counts as flipped too, so that rounding cannot tip it. */
#define AGREEMENT_MIN 0.02
#define AGREEMENT_STEEP 0.8

typedef struct {
    Mesh *mesh;
    double slack;
    Fans fans;
    bool *is_stale; /* for each vertex: its fan has changed */
} Mender;

/* The cosine between a face and the surface. */
static double agreement_of(const Mesh *mesh, Face face)
{
    const uint32_t *c = face.corners;
    double normal[3], surface[3];
    triangle_normal(mesh->positions[c[0]], mesh->positions[c[1]], mesh->positions[c[2]], normal);
    for (int i = 0; i < 3; i++)
        surface[i] = mesh->normals[c[0]][i] + mesh->normals[c[1]][i] + mesh->normals[c[2]][i];
    /* The corners' normals nearly cancel on a sharp ridge, where they show no side. */
    double certainty = vector_normalize(surface);
    return vector_normalize(normal) == 0 ? -1 : certainty > 1 ? vector_dot(normal, surface) : 1;
}

static bool is_flipped(const Mesh *mesh, Face face)
{
    return agreement_of(mesh, face) < AGREEMENT_MIN;
}

static void mark_stale(Mender *mender, Face face)
{
    for (int k = 0; k < 3; k++)
        mender->is_stale[face.corners[k]] = true;
}

static double distance_between(const Mesh *mesh, uint32_t a, uint32_t b)
{
    const float *p = mesh->positions[a], *q = mesh->positions[b];
    return vector_length((double[]){p[0] - q[0], p[1] - q[1], p[2] - q[2]});
}

/* Swaps the edge that follows the corner, if both new faces then have this much agreement. */
static bool swap_edge(Mender *mender, uint32_t corner, double agreement)
{
    Mesh *mesh = mender->mesh;
    uint32_t a = *corner_vertex(mesh, corner, 0), b = *corner_vertex(mesh, corner, 1),
             c = *corner_vertex(mesh, corner, 2), twin = fans_find_edge(&mender->fans, mesh, b, a);
    if (twin == NO_CORNER)
        return false;
    uint32_t d = *corner_vertex(mesh, twin, 2);
    Face first = {{c, a, d}}, second = {{d, b, c}};
    if (mender->is_stale[d] ||
        fmin(agreement_of(mesh, first), agreement_of(mesh, second)) < agreement ||
        fans_find_edge(&mender->fans, mesh, c, d) != NO_CORNER ||
        fans_find_edge(&mender->fans, mesh, d, c) != NO_CORNER)
        return false;
    mark_stale(mender, mesh->faces[corner / 3] = first);
    mark_stale(mender, mesh->faces[twin / 3] = second);
    return true;
}

/* The volume and the area that moving a vertex would sweep, raised for each face that it flips. */
static double harm_of_collapse(const Mender *mender, uint32_t from, uint32_t to)
{
    const Mesh *mesh = mender->mesh;
    const float *p = mesh->positions[from], *q = mesh->positions[to];
    double step[] = {q[0] - p[0], q[1] - p[1], q[2] - p[2]}, harm = 0, flips = 0;
    for (uint32_t i = mender->fans.firsts[from]; i < mender->fans.firsts[from + 1]; i++) {
        uint32_t next = *corner_vertex(mesh, mender->fans.corners[i], 1),
                 last = *corner_vertex(mesh, mender->fans.corners[i], 2);
        double normal[3];
        triangle_normal(p, mesh->positions[next], mesh->positions[last], normal);
        harm += fabs(vector_dot(normal, step));
        flips += next != to && last != to && is_flipped(mesh, (Face){{to, next, last}});
    }
    return (harm + pow(vector_length(step), 3) / 10) * (1 + 10 * flips);
}

static void collapse_face(Mender *mender, uint32_t face)
{
    Mesh *mesh = mender->mesh;
    uint32_t from = 0, to = 0;
    double least = 0;
    for (uint32_t i = 0; i < 6; i++) {
        uint32_t a = *corner_vertex(mesh, 3 * face + i / 2, 0),
                 b = *corner_vertex(mesh, 3 * face + i / 2, 1 + i % 2);
        double harm = harm_of_collapse(mender, a, b);
        if (i == 0 || harm < least)
            least = harm, from = a, to = b;
    }
    for (uint32_t i = mender->fans.firsts[from]; i < mender->fans.firsts[from + 1]; i++) {
        mark_stale(mender, mesh->faces[mender->fans.corners[i] / 3]);
        *corner_vertex(mesh, mender->fans.corners[i], 0) = to;
    }
}

static void mend_face(Mender *mender, uint32_t face, double agreement)
{
    const uint32_t *c = mender->mesh->faces[face].corners;
    uint32_t longest = 0;
    for (uint32_t k = 1; k < 3; k++)
        if (distance_between(mender->mesh, c[k], c[(k + 1) % 3]) >
            distance_between(mender->mesh, c[longest], c[(longest + 1) % 3]))
            longest = k;
    if (agreement >= AGREEMENT_MIN) {
        float(*positions)[3] = mender->mesh->positions;
        double normal[3], base = distance_between(mender->mesh, c[longest], c[(longest + 1) % 3]);
        triangle_normal(positions[c[0]], positions[c[1]], positions[c[2]], normal);
        if (vector_length(normal) < mender->slack * base)
            swap_edge(mender, 3 * face + longest, (2 * agreement + 1) / 3);
    } else if (fans_find_edge(&mender->fans, mender->mesh, c[(longest + 1) % 3], c[longest]) ==
               NO_CORNER) { /* it has folded over the border, so the surface is whole without it */
        mark_stale(mender, mender->mesh->faces[face]);
        mender->mesh->faces[face] = (Face){{c[0], c[0], c[0]}};
    } else if (!swap_edge(mender, 3 * face + longest, AGREEMENT_MIN)) {
        collapse_face(mender, face);
    }
}

bool mesh_unflip(Mesh *mesh, double slack, bool *has_changed, Error *error)
{
    Mender mender = {
        .mesh = mesh, .slack = slack, .is_stale = calloc(mesh->vertex_count + 1, sizeof(bool))};
    bool ok = (mender.is_stale || fail_memory(error)) && fans_build(&mender.fans, mesh, error);
    *has_changed = false;
    for (uint32_t face = 0; ok && face < mesh->face_count; face++) {
        const uint32_t *c = mesh->faces[face].corners;
        if (mender.is_stale[c[0]] || mender.is_stale[c[1]] || mender.is_stale[c[2]])
            continue;
        double agreement = agreement_of(mesh, mesh->faces[face]);
        if (agreement < AGREEMENT_STEEP)
            mend_face(&mender, face, agreement);
        *has_changed |= agreement < AGREEMENT_MIN;
    }
    free(mender.is_stale);
    fans_free(&mender.fans);
    return ok;
}
