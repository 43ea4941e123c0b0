#include "run/refinement.h"

#include "run/drag.h"
#include "text/number.h"

/* Refined poses that lie further from the given ones, at the median, owe nothing to those. */
#define CHANGE_MAX_RADIANS 0.35

GivenPose given_pose_of(const FrameInfo *frame)
{
    if (!frame->pose_source || frame->lacks_pose)
        return (GivenPose){0};
    return (GivenPose){.is_known = true,
                       .is_trusted = !frame->is_pose_contradicted,
                       .world_from_camera = transform_times(&frame->world_from_camera, 1),
                       .up = {0, frame->world_up == UP_IS_Y, frame->world_up == UP_IS_Z}};
}

bool refinement_add(Refinement *refinement, const FrameInfo *frame, Error *error)
{
    return (!frame->pose_source || *refinement->source.text ||
            path_format(&refinement->source, error, "%s", frame->pose_source)) &&
           ARRAY_APPEND(refinement->given, refinement->count, error, given_pose_of(frame));
}

typedef struct {
    double metres, degrees; /* how far the poses have moved, at the median */
    size_t trusted;         /* how many of them the depth does not contradict */
    double drag;            /* of those, in metres; see drag_find */
} Comparison;

static bool compare_poses(const Refinement *refinement, const Registration *registration,
                          double depth, Comparison *result, Error *error)
{
    size_t room = registration->tracker->frame_count, count = 0;
    double *metres = calloc(room, sizeof *metres), *degrees = calloc(room, sizeof *degrees);
    RefinedPose *trusted = calloc(room, sizeof *trusted);
    bool ok = (metres && degrees && trusted) || fail_memory(error);
    for (size_t i = 0; ok && i < room; i++) {
        const GivenPose *given = &refinement->given[i];
        RefinedPose pose = {.given = given->world_from_camera};
        if (!given->is_known || !registration_pose(registration, i, &pose.found))
            continue;
        Transform change = motion_between(&pose.given, &pose.found);
        metres[count] = transform_distance(&change);
        degrees[count++] = transform_angle(&change) * 180 / M_PI;
        if (given->is_trusted)
            trusted[result->trusted++] = pose;
    }
    if (ok) {
        result->metres = numbers_median(metres, count);
        result->degrees = numbers_median(degrees, count);
        ok = drag_find(trusted, result->trusted, depth, &result->drag, error);
    }
    free(metres);
    free(degrees);
    free(trusted);
    return ok;
}

bool refinement_judge(Refinement *refinement, const Registration *registration, bool is_optional,
                      Error *error)
{
    const char *source = refinement->source.text;
    if (!*source || registration->graph.count == 0)
        return true;
    if (!registration->given.is_known)
        return fail_fatally(error,
                            "%s: it has no pose for any frame that can be placed; give the poses "
                            "of these frames, or track them without",
                            source);
    double depth = registration->graph.nodes[registration->given.node].depth;
    Comparison own = {0};
    if (!compare_poses(refinement, registration, depth, &own, error))
        return false;
    bool is_far = hypot(own.metres / depth, own.degrees * M_PI / 180) > CHANGE_MAX_RADIANS;
    bool is_dropped = is_optional && own.trusted > 0 && (is_far || own.drag > 0);
    refinement->change = (PoseChange){true, own.metres, own.degrees, is_dropped};
    if (is_dropped)
        return true;
    if (is_far)
        return fail_fatally(
            error,
            "%s: the frames fit together only %.2g m and %.0f degrees away from these poses, so "
            "those are not theirs; correct them, or track the frames without them",
            source, own.metres, own.degrees);
    return own.drag == 0 ||
           fail_fatally(error,
                        "%s: the frames slide %.2g m away from these poses, faster than poses "
                        "drift; if something large moves in view, hide it with --mask or leave out "
                        "--track, and otherwise track the frames without these poses",
                        source, own.drag);
}
