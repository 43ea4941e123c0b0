#include "run/refinement.h"

#include "text/number.h"

/* Refined poses that lie further from the given ones, at the median, owe nothing to those. */
#define CHANGE_MAX_RADIANS 0.35
/*
 * A phone errs by this much, and by this share of its path. A tracker that finds more has more
 * likely followed something large that moves.
 */
#define PHONE_ERROR_METRES 0.15
#define PHONE_DRIFT_FRACTION 0.03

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

/* In metres, along the given poses. */
static double path_length(const Refinement *refinement)
{
    const GivenPose *last = &(GivenPose){0};
    double length = 0;
    for (const GivenPose *own = refinement->given; own < refinement->given + refinement->count;
         own++) {
        Transform step;
        length += given_motion(own, last, &step) ? transform_distance(&step) : 0;
        last = own->is_known ? own : last;
    }
    return length;
}

/* `most` gets the furthest that a trusted pose has moved, in metres. */
static bool measure_change(Refinement *refinement, const Registration *registration, double *most,
                           Error *error)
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
        *most = given->is_trusted ? fmax(*most, metres[count]) : *most;
        degrees[count++] = transform_angle(&change) * 180 / M_PI;
    }
    refinement->change =
        (PoseChange){true, numbers_median(metres, count), numbers_median(degrees, count), false};
    free(metres);
    return true;
}

bool refinement_judge(Refinement *refinement, const Registration *registration, bool is_optional,
                      Error *error)
{
    const char *source = refinement->source.text;
    PoseChange *change = &refinement->change;
    double most = 0;
    if (!*source || registration->graph.count == 0)
        return true;
    if (!registration->given.is_known)
        return fail_fatally(error,
                            "%s: it has no pose for any frame that can be placed; give the poses "
                            "of these frames, or track them without",
                            source);
    if (!measure_change(refinement, registration, &most, error))
        return false;
    double depth = registration->graph.nodes[registration->given.node].depth;
    bool is_far = hypot(change->metres / depth, change->degrees * M_PI / 180) > CHANGE_MAX_RADIANS;
    change->is_dropped =
        is_optional && most > 0 &&
        (is_far || most > PHONE_ERROR_METRES + PHONE_DRIFT_FRACTION * path_length(refinement));
    return !is_far || change->is_dropped ||
           fail_fatally(
               error,
               "%s: the frames fit together only %.2g m and %.0f degrees away from these poses, so "
               "those are not theirs; correct them, or track the frames without them",
               source, change->metres, change->degrees);
}
