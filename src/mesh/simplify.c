/*
 * Edge collapses by quadric error (Garland and Heckbert, SIGGRAPH 1997), with meshoptimizer. It has
 * one thread, so we first take the cheapest collapses in runs of faces, side by side and with their
 * borders locked. It may also pinch thin parts and fold slivers over, which mend.h repairs.
 */
#include <float.h>
#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/library.h"
#include "base/thread.h"
#include "base/vector.h"
#include "mesh/mend.h"
#include "mesh/steps.h"

#define MESHOPT_FUNCTIONS(ROW)                                                                     \
    ROW(meshopt_simplify) ROW(meshopt_simplifyScale) ROW(meshopt_generateShadowIndexBuffer)
LIBRARY_DEFINE(meshopt, MESHOPT_SONAME, MESHOPT_FUNCTIONS)

enum { RUN_FACES_MIN = 20000 };
/* The runs keep this many times their share of --faces, and err by this share of a mean edge. */
enum { RUN_SURPLUS = 4 };
#define RUN_ERROR 0.15

/* `max_error` is in metres. Returns how many faces are left. */
static size_t collapse(const Mesh *mesh, Face *faces, size_t count, size_t wanted, float max_error,
                       unsigned options)
{
    /* The work goes with the vertices, so it gets only the span that these faces use. */
    uint32_t *corners = (uint32_t *)faces, first = UINT32_MAX, last = 0;
    if (count <= wanted)
        return count;
    for (size_t i = 0; i < 3 * count; i++)
        first = MIN(first, corners[i]), last = MAX(last, corners[i]);
    for (size_t i = 0; i < 3 * count; i++)
        corners[i] -= first;
    const float *positions = mesh->positions[first];
    size_t span = last - first + 1, stride = sizeof *mesh->positions;
    float scale = meshopt.meshopt_simplifyScale(positions, span, stride);
    size_t left = meshopt.meshopt_simplify(corners, corners, 3 * count, positions, span, stride,
                                           3 * wanted, fminf(max_error / scale, 1), options, NULL);
    for (size_t i = 0; i < left; i++)
        corners[i] += first;
    return left / 3;
}

typedef struct {
    const Mesh *mesh;
    size_t count, wanted, left[PARALLEL_PARTS_MAX];
    float max_error;
} Runs;

static size_t run_start(const Runs *runs, size_t run)
{
    return runs->mesh->face_count * run / runs->count;
}

static bool collapse_run(void *context, size_t run, Error *error)
{
    (void)error;
    Runs *runs = context;
    size_t start = run_start(runs, run);
    runs->left[run] =
        collapse(runs->mesh, runs->mesh->faces + start, run_start(runs, run + 1) - start,
                 runs->wanted, runs->max_error, meshopt_SimplifyLockBorder);
    return true;
}

static double mean_edge(const Mesh *mesh)
{
    double sum = 0;
    for (size_t i = 0; i < mesh->face_count; i++) {
        const float *p = mesh->positions[mesh->faces[i].corners[0]],
                    *q = mesh->positions[mesh->faces[i].corners[1]];
        sum += vector_length((double[]){p[0] - q[0], p[1] - q[1], p[2] - q[2]});
    }
    return sum / (double)mesh->face_count;
}

/* The runs do not depend on the threads, so neither does the result. */
static bool collapse_in_runs(Mesh *mesh, const MeshSettings *settings, double edge, Error *error)
{
    Runs runs = {.mesh = mesh, .count = MIN(mesh->face_count / RUN_FACES_MIN, PARALLEL_PARTS_MAX)};
    if (runs.count < 2)
        return true;
    runs.wanted = RUN_SURPLUS * settings->max_faces / runs.count;
    runs.max_error = (float)(RUN_ERROR * edge);
    if (!parallel_each(runs.count, MAX(settings->threads, 1), collapse_run, &runs, error))
        return false;
    size_t kept = 0;
    for (size_t run = 0; run < runs.count; kept += runs.left[run++])
        memmove(mesh->faces + kept, mesh->faces + run_start(&runs, run),
                runs.left[run] * sizeof(Face));
    mesh->face_count = kept;
    return true;
}

static bool mend(Mesh *mesh, double edge, Error *error)
{
    for (bool has_changed = true; has_changed;)
        if (!mesh_unpinch(mesh, error) || !mesh_unflip(mesh, edge, &has_changed, error))
            return false;
    return true;
}

/*
 * Pinches stop meshoptimizer short of its goal, and so does noise: a quadric keeps the planes of
 * tiny, tilted faces, and overstates the error of a long edge. So it starts afresh while that pays.
 */
static bool collapse_to_goal(Mesh *mesh, const MeshSettings *settings, double edge, Error *error)
{
    size_t wanted = settings->max_faces, before;
    do {
        before = mesh->face_count;
        mesh->face_count =
            collapse(mesh, mesh->faces, before, wanted, wanted ? FLT_MAX : settings->max_error, 0);
        if (!mesh_compact(mesh, settings, error) || !mend(mesh, edge, error))
            return false;
    } while (mesh->face_count > wanted && mesh->face_count < (wanted ? before : before / 5 * 4));
    if (wanted && mesh->face_count > wanted)
        return fail(error, "the mesh needs %zu faces to keep its shape; raise --faces",
                    mesh->face_count);
    return mesh->face_count > 0 ||
           fail(error, "simplifying leaves nothing of the mesh; give a larger --faces");
}

bool mesh_simplify(Mesh *mesh, const MeshSettings *settings, Error *error)
{
    if (mesh->face_count <= settings->max_faces ||
        !(settings->max_faces || settings->max_error > 0))
        return true;
    if (!library_load(&meshopt.library, "simplifying", error))
        return false;
    if (settings->welds) {
        uint32_t *corners = (uint32_t *)mesh->faces;
        size_t size = sizeof *mesh->positions;
        meshopt.meshopt_generateShadowIndexBuffer(corners, corners, 3 * mesh->face_count,
                                                  mesh->positions, mesh->vertex_count, size, size);
    }
    double edge = mean_edge(mesh);
    bool ok = mesh_add_normals(mesh, &(MeshSettings){.wants_normals = true}, error) &&
              collapse_in_runs(mesh, settings, edge, error) &&
              mesh_compact(mesh, settings, error) && mesh_unpinch(mesh, error) &&
              collapse_to_goal(mesh, settings, edge, error);
    free(mesh->normals);
    mesh->normals = NULL;
    return ok;
}
