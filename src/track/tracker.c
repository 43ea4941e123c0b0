#include "track/tracker.h"

#include <stdlib.h>

#include "track/movers.h"

/* A frame needs surface in this share of its pixels: less is a covered lens, or noise. */
#define SURFACE_MIN 0.01
/* The share of its speed that the camera is expected to keep. Where nothing holds it, it stops. */
#define SPEED_KEPT 0.8
/* After more frames without a pose, the camera could be anywhere. */
enum { GAP_MAX = 4 };
/* Below this, some motion changes the view too little to be measured. */
#define FIRMNESS_MIN 5e-4

/*
 * The share of edges that speak for colour lining up with depth; chance is a half. Until frames
 * show otherwise it is trusted, as if so many edges had spoken for it.
 */
#define LINED_UP_NOT 0.54
#define LINED_UP 0.60
#define LINED_UP_AT_FIRST 0.65
enum { EDGES_AT_FIRST = 1000 };

/* What a Fit must reach. */
typedef struct {
    double surprise, seen_through;                 /* at most */
    double overlap, agreement, likeness, firmness; /* at least */
} Standard;

/* A camera that is where it was expected may have part of its view blocked, or see little. */
static const Standard when_expected = {0.1, 0.25, 0.1, 0.4, 0.5, 0};
/* Any other must leave no doubt. What fits from further off is chance: rooms have like corners. */
static const Standard when_anywhere = {0.3, 0.05, 0.4, 0.9, 0.88, FIRMNESS_MIN};

bool tracker_open(Tracker *tracker, double voxel_size, int slots, Error *error)
{
    *tracker = (Tracker){.volume = volume_make(voxel_size),
                         .slots = calloc((size_t)slots, sizeof *tracker->slots),
                         .velocity = transform_identity(),
                         .depth = 1};
    tracker->slot_count = tracker->slots ? slots : 0;
    return tracker->slots || fail_memory(error);
}

void tracker_close(Tracker *tracker)
{
    for (int i = 0; i < tracker->slot_count; i++) {
        readings_free(&tracker->slots[i].readings);
        FREE_BUFFERS(&tracker->slots[i].levels, &tracker->slots[i].tally);
    }
    free(tracker->slots);
    FREE_BUFFERS(&tracker->marks);
    key_frames_free(&tracker->keys);
    aligner_free(&tracker->aligner);
    volume_free(&tracker->volume);
}

bool tracker_fetch(Tracker *tracker, Frame *frame, Error *error)
{
    TrackerSlot *slot = &tracker->slots[frame->slot];
    const ViewParams *view = &slot->readings.view;
    if (!readings_take(&slot->readings, frame, tracker->volume.voxel_size, error))
        return false;
    if (view->width < PYRAMID_SIDE_MIN || view->height < PYRAMID_SIDE_MIN)
        return fail(error,
                    "%dx%d pixels are too few to track; give larger images, or lower --stride",
                    view->width, view->height);
    slot->pyramid = pyramid_of_readings(&slot->readings, &slot->levels);
    slot->survey = pyramid_survey(&slot->pyramid, frame->device.queue, &slot->tally);
    return queue_finish(frame->device.queue, error);
}

/* From 0 to 1. Colour from a second camera that nobody registered would pull the pose aside. */
static double color_trust(const Tracker *tracker)
{
    double share = (tracker->more_on_edges + LINED_UP_AT_FIRST * EDGES_AT_FIRST) /
                   (tracker->more_on_edges + tracker->less_on_edges + EDGES_AT_FIRST);
    return fmin(fmax((share - LINED_UP_NOT) / (LINED_UP - LINED_UP_NOT), 0), 1);
}

static bool meets(const Fit *fit, const Standard *standard, double trust)
{
    /* Colour that does not line up may be twice as unlike. */
    return fit->surprise <= standard->surprise && fit->overlap >= standard->overlap &&
           fit->agreement >= standard->agreement && fit->seen_through <= standard->seen_through &&
           fit->firmness >= standard->firmness &&
           1 - fit->likeness <= (1 - standard->likeness) * (2 - trust);
}

static bool try_view(Tracker *tracker, Frame *frame, const Candidate *candidate, int level,
                     bool is_expected, Fit *fit)
{
    const TrackerSlot *slot = &tracker->slots[frame->slot];
    const ModelView *view = candidate->view;
    double trust = color_trust(tracker);
    *fit = align(&tracker->aligner, &frame->device,
                 &(Attempt){&slot->pyramid, &view->pyramid, candidate->guess, level, trust});
    if (!meets(fit, &when_anywhere, trust) && !(is_expected && meets(fit, &when_expected, trust)))
        return false;
    Transform back = transform_inverse(&fit->motion), pose = transform_compose(&view->pose, &back);
    frame->info.pose = transform_times(&pose, 1); /* rounding errors would add up */
    tracker->depth = fit->depth;
    movers_remove(&slot->readings, &slot->pyramid, &view->pyramid, fit, &tracker->marks);
    if (fit->firmness < FIRMNESS_MIN)
        notes_add(
            &frame->notes, NOTE_WARNING_ONCE,
            "%s: the view is too plain to show every motion, as a bare wall is, so poses from "
            "about here on may have slid; keep large corners or patterns in view",
            frame->info.depth.name);
    return true;
}

/* No standard tells apart two places that look the same. */
static void warn_of_resuming(Frame *frame)
{
    notes_add(&frame->notes, NOTE_WARNING_ONCE,
              "%s: tracking resumes here by likeness to an earlier view, and a place that looks "
              "the same could mislead it; check the scene, or end before here with --frames",
              frame->info.depth.name);
}

/* First where the camera was heading, and then at the key frames that look most like the frame. */
static bool find_pose(Tracker *tracker, Frame *frame)
{
    KeyFrames *keys = &tracker->keys;
    double gap = (double)(frame->sequence - tracker->sequence);
    bool is_expected = gap <= GAP_MAX;
    Candidate candidates[CANDIDATES_MAX] = {
        {&keys->views[keys->newest], transform_times(&tracker->velocity, is_expected ? gap : 0)}};
    Fit fit;
    /* A large mover can mislead the coarse levels, whose gates are wide. */
    if (try_view(tracker, frame, candidates, COARSEST, is_expected, &fit) ||
        (is_expected && try_view(tracker, frame, candidates, 1, true, &fit))) {
        tracker->velocity = transform_times(&fit.motion, is_expected ? SPEED_KEPT / gap : 0);
        if (!is_expected || (gap > 1 && !meets(&fit, &when_anywhere, color_trust(tracker))))
            warn_of_resuming(frame);
        return true;
    }
    int count = key_frames_search(keys, frame->device.queue, &tracker->slots[frame->slot].pyramid,
                                  candidates);
    for (int i = 0; i < count; i++) {
        if (try_view(tracker, frame, &candidates[i], COARSEST, false, &fit)) {
            tracker->velocity = transform_identity();
            warn_of_resuming(frame);
            return true;
        }
    }
    return false;
}

/* False, with the reason, if it is lost. The first that can be used keeps the identity. */
static bool locate(Tracker *tracker, Frame *frame, Error *reason)
{
    const TrackerSlot *slot = &tracker->slots[frame->slot];
    const Level *own = &slot->pyramid.finest;
    const char *name = frame->info.depth.name;
    if (slot->survey.surface >= SURFACE_MIN * own->width * own->height)
        return tracker->keys.count == 0 || find_pose(tracker, frame) ||
               fail(reason, "%s: it fits no view seen so far", name);
    if (!reach_check(frame, slot->readings.reach, tracker->volume.voxel_size, reason))
        return error_prefix(reason, "%s: ", name);
    return fail(reason, "%s: it has too little depth to track", name);
}

bool tracker_locate(Tracker *tracker, Frame *frame, Error *error)
{
    DeviceQueue *queue = frame->device.queue;
    const TrackerSlot *slot = &tracker->slots[frame->slot];
    const Level *own = &slot->pyramid.finest, *first = &tracker->keys.views->pyramid.finest;
    if (tracker->keys.count > 0 && (own->width != first->width || own->height != first->height))
        return fail(error, "%s: its size is not the first frame's; track frames of one camera",
                    frame->info.depth.name);
    tracker->more_on_edges += slot->survey.more_on_edge;
    tracker->less_on_edges += slot->survey.less_on_edge;
    fence_await(&tracker->volume.table.fence, queue);
    frame->info.lacks_pose = !locate(tracker, frame, error);
    return !(frame->info.lacks_pose || queue->failed) || queue_finish(queue, error);
}

static bool fuse_and_cast(Tracker *tracker, Frame *frame, Error *error)
{
    TrackerSlot *slot = &tracker->slots[frame->slot];
    Volume *volume = &tracker->volume;
    DeviceQueue *queue = frame->device.queue;
    if (!readings_place(&slot->readings, &frame->to_output, error) ||
        !volume_add(volume, &slot->readings, error))
        return false;
    if (volume->full_at)
        return fail(error,
                    "%s: the scene outgrows device %s here, with voxels of %g m; give --fuse and a "
                    "larger --voxel, or cut the scene with --max-depth or --frames",
                    frame->info.depth.name, queue->context->device.name, volume->voxel_size);
    const ModelView *view = key_frames_add(&tracker->keys, queue, &frame->info.pose,
                                           slot->pyramid.finest, tracker->depth);
    pyramid_of_volume(&view->pyramid, volume, &slot->readings, &slot->pyramid);
    return cell_table_end(&volume->table, queue, error);
}

bool tracker_add(Tracker *tracker, Frame *frame, Error *error)
{
    tracker->sequence = frame->sequence;
    if (fuse_and_cast(tracker, frame, error))
        return true;
    Error ignored;
    queue_finish(frame->device.queue, &ignored);
    error->kind = ERROR_FATAL; /* the model may hold part of the frame */
    return false;
}
