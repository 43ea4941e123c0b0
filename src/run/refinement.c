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

static bool measure_change(Refinement *refinement, const Registration *registration, Error *error)
{
    size_t room = registration->tracker->frame_count, count = 0;
    double *metres = calloc(2 * room, sizeof *metres);
    if (!metres)
        return fail_memory(error);
    double *degrees = metres + room;
    for (size_t i = 0; i < room; i++) {
        const GivenPose *given = &refinement->given[i];
        Transform found;
        if (!given->is_known || !registration_pose(registration, i, &found))
            continue;
        Transform change = motion_between(&given->world_from_camera, &found);
        metres[count] = transform_distance(&change);
        degrees[count++] = transform_angle(&change) * 180 / M_PI;
    }
    refinement->change =
        (PoseChange){true, numbers_median(metres, count), numbers_median(degrees, count), false};
    free(metres);
    return true;
}

/* Only trusted poses can show a drag. `count` gets how many of them were refined. */
static bool find_drag(const Refinement *refinement, const Registration *registration, double depth,
                      size_t *count, double *metres, Error *error)
{
    RefinedPose *poses = calloc(registration->tracker->frame_count, sizeof *poses);
    if (!poses)
        return fail_memory(error);
    for (size_t i = 0; i < registration->tracker->frame_count; i++) {
        poses[*count].given = refinement->given[i].world_from_camera;
        *count += refinement->given[i].is_trusted &&
                  registration_pose(registration, i, &poses[*count].found);
    }
    bool ok = drag_find(poses, *count, depth, metres, error);
    free(poses);
    return ok;
}

bool refinement_judge(Refinement *refinement, const Registration *registration, bool is_optional,
                      Error *error)
{
    const char *source = refinement->source.text;
    PoseChange *change = &refinement->change;
    if (!*source || registration->graph.count == 0)
        return true;
    if (!registration->given.is_known)
        return fail_fatally(error,
                            "%s: it has no pose for any frame that can be placed; give the poses "
                            "of these frames, or track them without",
                            source);
    double depth = registration->graph.nodes[registration->given.node].depth, drag = 0;
    size_t trusted = 0;
    if (!measure_change(refinement, registration, error) ||
        !find_drag(refinement, registration, depth, &trusted, &drag, error))
        return false;
    bool is_far = hypot(change->metres / depth, change->degrees * M_PI / 180) > CHANGE_MAX_RADIANS;
    change->is_dropped = is_optional && trusted > 0 && (is_far || drag > 0);
    if (change->is_dropped)
        return true;
    if (is_far)
        return fail_fatally(
            error,
            "%s: the frames fit together only %.2g m and %.0f degrees away from these poses, so "
            "those are not theirs; correct them, or track the frames without them",
            source, change->metres, change->degrees);
    return drag == 0 ||
           fail_fatally(error,
                        "%s: the frames slide %.2g m away from these poses, faster than poses "
                        "drift; if something large moves in view, hide it with --mask or leave out "
                        "--track, and otherwise track the frames without these poses",
                        source, drag);
}
