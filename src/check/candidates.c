#include "check/candidates.h"

PoseSet candidates_poses(const Candidates *all, PoseConvention convention, double scale)
{
    PoseSet poses;
    for (int i = 0; i < all->views->count; i++) {
        const View *view = &all->views->items[i];
        Transform body = convention_read(convention, &all->stored[i]);
        Transform mount = mount_with_axes(&view->mount, convention.axes);
        for (int axis = 0; axis < 3; axis++)
            body.m[axis][3] *= scale;
        poses.items[i] =
            view->is_settled ? view->world_from_camera : transform_compose(&body, &mount);
    }
    return poses;
}

static bool add_convention(Candidates *all, PoseConvention convention, double scale, Error *error)
{
    PoseSet poses = candidates_poses(all, convention, scale);
    return gauge_add_all(&all->gauge, &poses, error);
}

static double score_of(const Candidates *all, const Agreement *pairs)
{
    Agreement sum = {0};
    for (int i = 0; i < all->views->pair_count; i++)
        agreement_add(&sum, &pairs[i]);
    return agreement_score(&sum);
}

/* A calibration's mount takes the place of ROS's axes, which it nearly equals. */
static void list_conventions(Candidates *all)
{
    PoseAxes axes[AXES_TRIED] = {POSE_AXES_CAMERA, POSE_AXES_OPENGL, POSE_AXES_ROS};
    bool is_calibrated = false;
    for (int i = 0; i < all->views->count; i++)
        is_calibrated |= all->views->items[i].mount.is_calibrated;
    if (all->given.axes == POSE_AXES_UNSTATED)
        axes[is_calibrated ? 2 : 0] = POSE_AXES_UNSTATED;
    for (int i = 0; i < CONVENTIONS; i++)
        all->items[i].convention =
            (PoseConvention){.is_inverse = i % 2,
                             .is_scalar_first = i / 2 % 2,
                             .axes = axes[i / 4 % AXES_TRIED],
                             .unit_power = i / 4 / AXES_TRIED - UNIT_POWER_MAX};
}

bool candidates_score(Candidates *all, Error *error)
{
    PoseSet still;
    for (int i = 0; i < all->views->count; i++) {
        const View *view = &all->views->items[i];
        Transform mount = mount_with_axes(&view->mount, all->given.axes);
        Transform camera_from_body = transform_inverse(&mount);
        Transform body = transform_compose(&view->world_from_camera, &camera_from_body);
        all->stored[i] = convention_store(all->given, &body);
        still.items[i] = transform_identity();
    }
    list_conventions(all);
    for (int i = 0; i < CONVENTIONS; i++)
        if (!add_convention(all, all->items[i].convention, 1, error))
            return false;
    if (!gauge_add_all(&all->gauge, &still, error) || !gauge_measure(&all->gauge, all->sums, error))
        return false;
    const Agreement *pairs = all->sums;
    for (int i = 0; i < CONVENTIONS; i++, pairs += all->views->pair_count) {
        all->items[i].pairs = pairs;
        all->items[i].score = score_of(all, pairs);
    }
    all->still = (Candidate){.pairs = pairs, .score = score_of(all, pairs)};
    return true;
}

const Candidate *candidates_best(const Candidates *all, unsigned open, const Candidate *but)
{
    const Candidate *best = NULL;
    for (const Candidate *own = all->items; own < all->items + CONVENTIONS; own++)
        if (own != but && !(conventions_differ(own->convention, all->given) & ~open) &&
            (!best || own->score > best->score))
            best = own;
    return best;
}

bool candidates_score_scales(Candidates *all, const Candidate *own, ScaleScores *scores,
                             Error *error)
{
    Agreement *sums = all->scaled_sums;
    size_t pairs = (size_t)all->views->pair_count;
    for (int i = 0; i <= SCALES; i++)
        if (!add_convention(all, own->convention, i < SCALES ? pow(M_SQRT2, i - SCALES_BELOW) : 0,
                            error))
            return false;
    if (!gauge_measure(&all->gauge, sums, error))
        return false;
    *scores = (ScaleScores){score_of(all, sums + SCALES * pairs), own->score, 1, own->pairs};
    for (int i = 0; i < SCALES; i++, sums += pairs)
        if (score_of(all, sums) > scores->best)
            *scores = (ScaleScores){scores->without_positions, score_of(all, sums),
                                    pow(M_SQRT2, i - SCALES_BELOW), sums};
    return true;
}
