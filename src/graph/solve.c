/*
 * Pose graph optimisation by Gauss-Newton steps (Grisetti et al. 2010, "A tutorial on graph-based
 * SLAM"). Links have Cauchy's weights, which start wide and narrow with each step (graduated
 * non-convexity). So a loop first pulls the drift out, and only then is it judged by its misfit.
 */
#include "graph/solve.h"

#include "graph/equations.h"
#include "text/number.h"

enum { STEPS_MAX = 14 };
/* The weights' width is a squared misfit. It falls by this factor, down to so many medians. */
#define NARROWING 8.0
#define WIDTH_MEDIANS 16.0
#define WIDTH_MIN 2.0
/* A step that moves no key frame further is the last. */
#define CONVERGED_RADIANS 1e-4
/* These hold a piece's first key frame, and any motion that no link constrains. */
#define ANCHOR_INFORMATION 1e10
#define DAMPING_INFORMATION 1e-3

typedef struct {
    Symmetric *diagonal;
    Coupling *couplings;
    double *right, *step, *misfits;
} Work;

static Twist error_of(const PoseGraph *graph, const Link *link)
{
    Transform posed = pose_graph_motion(graph, link->pair);
    Transform beyond = motion_beyond(&posed, &link->frame_from_model);
    return twist_of(&beyond, pose_graph_depth(graph, link->pair));
}

/*
 * The error's derivatives by a motion of the model's camera and of the frame's, each in its own
 * axes and in metres. The first is the adjoint of the motion between them.
 */
static void find_jacobians(const PoseGraph *graph, const Link *link, double by[2][DOF][DOF])
{
    Transform posed = pose_graph_motion(graph, link->pair);
    double(*m)[4] = posed.m, scale = 1 / pose_graph_depth(graph, link->pair);
    memset(by, 0, 2 * sizeof *by);
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, n = (i + 2) % 3;
        for (int k = 0; k < 3; k++) {
            by[0][i][k] = m[i][k];
            by[0][3 + i][k] = scale * (m[j][3] * m[n][k] - m[n][3] * m[j][k]);
            by[0][3 + i][3 + k] = scale * m[i][k];
        }
        by[1][i][i] = -1;
        by[1][3 + i][3 + i] = -scale;
    }
}

/* Adds factor * a^T b. */
static void add_product(double sum[DOF][DOF], double factor, double a[DOF][DOF], double b[DOF][DOF])
{
    for (int i = 0; i < DOF; i++)
        for (int n = 0; n < DOF; n++)
            for (int k = 0; k < DOF; k++)
                sum[i][k] += factor * a[n][i] * b[n][k];
}

static void add_link(const PoseGraph *graph, Link *link, double width, Work *work,
                     Coupling *coupling)
{
    Twist error = error_of(graph, link);
    double weight = 1 / (1 + symmetric_form(&link->information, error.along) / width),
           by[2][DOF][DOF];
    find_jacobians(graph, link, by);
    *coupling = (Coupling){.pair = link->pair};
    for (int end = 0; end < 2; end++) {
        size_t key = (size_t)(end ? link->pair.frame : link->pair.model);
        double weighted[DOF][DOF] = {0};
        add_product(weighted, weight, link->information.m, by[end]);
        add_product(work->diagonal[key].m, 1, by[end], weighted);
        if (end == 0)
            add_product(coupling->m, 1, by[1], weighted);
        for (size_t i = 0; i < DOF; i++)
            for (int k = 0; k < DOF; k++)
                work->right[key * DOF + i] -= weighted[k][i] * error.along[k];
    }
}

/* `length` gets the furthest that a key frame moves, in radians. */
static bool take_step(PoseGraph *graph, double width, Work *work, double *length, Error *error)
{
    memset(work->right, 0, graph->count * DOF * sizeof *work->right);
    for (size_t key = 0; key < graph->count; key++) {
        work->diagonal[key] = (Symmetric){0};
        for (int i = 0; i < DOF; i++)
            work->diagonal[key].m[i][i] =
                (graph->nodes[key].piece == (int)key ? ANCHOR_INFORMATION : DAMPING_INFORMATION) /
                (i < 3 ? 1 : pow(graph->nodes[key].depth, 2));
    }
    for (size_t i = 0; i < graph->links.count; i++)
        add_link(graph, &graph->links.items[i], width, work, &work->couplings[i]);
    SparseMatrix matrix = {work->diagonal, graph->count, work->couplings, graph->links.count};
    if (!sparse_solve(&matrix, work->right, work->step, error))
        return false;
    *length = 0;
    for (size_t key = 0; key < graph->count; key++) {
        Twist twist;
        memcpy(twist.along, work->step + key * DOF, sizeof twist.along);
        Transform motion = motion_of(&twist, 1), *pose = &graph->nodes[key].world_from_key;
        *pose = transform_compose(pose, &motion);
        *length = fmax(*length, motion_size(&motion, graph->nodes[key].depth));
    }
    return true;
}

static bool take_steps(PoseGraph *graph, Work *work, Error *error)
{
    size_t count = graph->links.count;
    double width = INFINITY, length = INFINITY;
    for (int step = 0; step < STEPS_MAX; step++) {
        for (size_t i = 0; i < count; i++) {
            Twist own = error_of(graph, &graph->links.items[i]);
            work->misfits[i] = symmetric_form(&graph->links.items[i].information, own.along);
        }
        qsort(work->misfits, count, sizeof *work->misfits, numbers_compare);
        double least = fmax(WIDTH_MEDIANS * work->misfits[count / 2], WIDTH_MIN);
        if (width < 2 * least && length < CONVERGED_RADIANS)
            break;
        width = fmax(fmin(width / NARROWING, work->misfits[count - 1]), least);
        if (!take_step(graph, width, work, &length, error))
            return false;
    }
    return true;
}

bool pose_graph_solve(PoseGraph *graph, Error *error)
{
    size_t keys = graph->count, links = graph->links.count;
    if (keys == 0 || links == 0)
        return true;
    Work work = {calloc(keys, sizeof(Symmetric)), calloc(links, sizeof(Coupling)),
                 calloc(keys * DOF, sizeof(double)), calloc(keys * DOF, sizeof(double)),
                 calloc(links, sizeof(double))};
    bool ok = work.diagonal && work.couplings && work.right && work.step && work.misfits
                  ? take_steps(graph, &work, error)
                  : fail_memory(error);
    free(work.diagonal);
    free(work.couplings);
    free(work.right);
    free(work.step);
    free(work.misfits);
    return ok;
}
