/*
 * A focal length shows between frames that overlap but are turned against each other. Those are
 * neighbours among photos, and many frames apart in a video. So a first burst of frames, whose
 * steps double, finds how far apart they should be. Short runs with that step then cover the
 * recording.
 */
#include "run/focal_pass.h"

#include <stdio.h>
#include <sys/param.h>

#include "graph/focal.h"
#include "run/stills.h"

enum { BURST_FRAMES = 8, RUN_FRAMES = 4 };
/* The runs take a share of the frames and of the steps, as the time of tracking goes with both. */
enum {
    FRAMES_ONE_IN = 14,
    STEPS_ONE_IN = 6,
    FRAMES_MIN = 16,
    FRAMES_MAX = 48,
    FRAMES_AT_LAST = 96
};
/* As shares: below the first, more frames are needless; above the second, they are due. */
#define CHANCE_SMALL 0.003
#define CHANCE_LARGE 0.01
/* An estimate is good, or is of no use. Between the two, it counts if nothing would do better. */
#define DEVIATION_GOOD 0.025
#define DEVIATION_MAX 0.06
/* So many frames are tried, so that a damaged first one does not hide the camera. */
enum { PROBES_MAX = 3 };

typedef struct {
    Crew *crew;
    const Listener *listener;
    size_t recording;
    size_t count;    /* of its chosen frames */
    Frame frame;     /* one of them, whose camera nothing states */
    bool is_refused; /* without a focal length, for this reason: */
    Error refusal;
    Stills stills;
    bool is_unturned;   /* by the last stills */
    FocalEstimate best; /* so far */
    double pixels;      /* its focal length, or else the assumed one */
    size_t step;        /* in chosen frames, at which two of them were turned enough */
} Search;

/* The place among all frames of the chosen one that has this number. */
static size_t place_of(const Plan *plan, size_t number)
{
    const FrameSelection *chosen = &plan->settings->source.frames;
    return plan->spool.is_complete || plan->rig.cameras
               ? number
               : (size_t)chosen->first + number * (size_t)chosen->step;
}

/* False if the frame cannot be read, for which it will fail by itself. */
static bool probe(Search *search, Source *source, size_t number)
{
    const Plan *plan = search->crew->plan;
    const LoadChoices *load = &plan->settings->load;
    Frame *frame = &search->frame;
    Error ignored;
    frame->notes.count = 0;
    if (plan->spool.is_complete)
        frame->info = plan->spool.frames[number];
    else if (!source_peek(source, place_of(plan, number), &frame->info))
        return false;
    frame->info.color = (EncodedImage){0};
    frame->info.camera.focal = (FoundFocal){0};
    if (frame->info.problem || !frame_load_images(frame, load, &ignored))
        return false;
    search->is_refused = !frame_resolve_cameras(frame, &load->cameras, &search->refusal);
    frame->info.camera.focal.is_sought = true;
    return frame_resolve_cameras(frame, &load->cameras, &ignored);
}

static bool lacks_focal(Search *search, Source *source)
{
    const Plan *plan = search->crew->plan;
    search->count = plan->spool.is_complete ? plan->spool.count : source->total;
    if (source->poses.trajectory.focal.pixels > 0)
        return false;
    for (size_t i = 0; i < MIN(search->count, PROBES_MAX); i++)
        if (probe(search, source, i * search->count / MIN(search->count, PROBES_MAX)))
            return search->frame.rgbd.lacks_focal &&
                   !load_is_named_radial(&search->frame.info, &plan->settings->load.cameras);
    return false;
}

static void add_frame(Search *search, size_t number)
{
    stills_add(&search->stills, (Pick){search->recording, place_of(search->crew->plan, number)}, 0);
}

/* It lies in the middle, as a camera often rests at the start. */
static void add_burst(Search *search)
{
    size_t span = MIN((size_t)1 << (BURST_FRAMES - 2), search->count - 1),
           first = (search->count - 1 - span) / 2;
    for (size_t offset = 0; offset < 2 * span; offset = MAX(1, 2 * offset))
        add_frame(search, first + MIN(offset, span));
}

/* Runs that would overlap become one even spread. */
static void add_runs(Search *search, size_t frames, size_t step)
{
    size_t count = search->count;
    frames = MIN(frames, count);
    for (size_t i = 0; i < frames; i++)
        add_frame(search, frames * step >= count
                              ? i * count / frames
                              : (i - i % RUN_FRAMES) * count / frames + i % RUN_FRAMES * step);
}

static FoundFocal focal_of(const Search *search)
{
    const Camera *camera = &search->frame.rgbd.depth;
    return (FoundFocal){.pixels = round(10 * search->pixels) / 10,
                        .width = camera->width,
                        .height = camera->height};
}

/* Two estimates that agree are averaged, by their variances. Otherwise the surer one counts. */
static void take_estimate(Search *search, const FocalEstimate *found, double pixels)
{
    const Plan *plan = search->crew->plan;
    double old = search->best.chance, change = log(pixels / search->pixels);
    double share = isfinite(old) && fabs(change) < 3 * hypot(old, found->chance)
                       ? 1 / (1 + pow(found->chance / old, 2))
                       : found->chance < old;
    search->pixels *= exp(share * change);
    if (found->chance >= old)
        return;
    size_t one = search->stills.picks[found->telling[0]].frame,
           other = search->stills.picks[found->telling[1]].frame;
    search->best = *found;
    search->step =
        MAX((MAX(one, other) - MIN(one, other)) / (place_of(plan, 1) - place_of(plan, 0)), 1);
}

/* Takes the stills that were added, and what they show. */
static bool estimate(Search *search, Error *error)
{
    Plan *plan = search->crew->plan;
    Stills *stills = &search->stills;
    FoundFocal start = focal_of(search);
    FocalEstimate found;
    stills->listener = plan->tree && !plan->rig.cameras ? NULL : search->listener;
    if (!plan_set_focal(plan, search->recording, start, error))
        return false;
    bool ok = stills_take(stills, search->crew, error);
    KeyFrames *keys = &stills->tracking.tracker.keys;
    /* A frame of any other camera gets an instant of its own, so that it is matched with none. */
    for (size_t i = 0; ok && i < keys->count; i++) {
        const RgbdCamera *own = &stills->cameras[keys->items[i].sequence];
        keys->items[i].given = (GivenPose){0}; /* nothing has checked them yet */
        if (!own->lacks_focal || own->depth.width != start.width ||
            own->depth.height != start.height)
            keys->items[i].instant = SIZE_MAX - i;
    }
    DeviceQueue *queue = ok ? crew_lend_queue(search->crew, error) : NULL;
    ok = queue && focal_estimate(keys, &stills->tracking.registration,
                                 search->best.chance <= FOCAL_NEAR, queue, &found, error);
    tracking_close(&stills->tracking);
    search->is_unturned = ok && found.is_unturned;
    if (ok && isfinite(found.chance))
        take_estimate(search, &found, start.pixels * found.factor);
    stills->count = 0;
    return ok;
}

static void announce(const Search *search, FoundFocal focal)
{
    const Camera *camera = &search->frame.rgbd.depth;
    Camera centred = camera_centred(camera->width, camera->height, focal.pixels);
    const Plan *plan = search->crew->plan;
    char option[96];
    if (camera->cx == centred.cx && camera->cy == centred.cy)
        snprintf(option, sizeof option, "--focal %g", focal.pixels);
    else
        snprintf(option, sizeof option, "--intrinsics %g,%g,%g,%g", focal.pixels, focal.pixels,
                 camera->cx, camera->cy);
    bool is_named = plan->tree && !plan->rig.cameras;
    Notes notes = {0};
    notes_add(&notes, NOTE_INFO,
              "%s%snothing states the camera, so its focal length was found from the frames; to "
              "use it again, give %s",
              is_named ? plan->tree->items[search->recording].label : "", is_named ? ": " : "",
              option);
    search->listener->on_notes(search->listener->context, &notes);
}

static double deviation_of(const Search *search)
{
    return hypot(search->best.chance, search->best.common);
}

/* Unregistered colour marks a Kinect's raw frames, whose focal length is the default. */
static bool may_be_default(const Search *search)
{
    double deviation = deviation_of(search);
    double change = fabs(log(search->pixels / search->frame.rgbd.depth.fx));
    return !search->is_refused && deviation > DEVIATION_GOOD &&
           change < (search->best.has_unregistered_color ? 3 : 2) * deviation;
}

static bool is_shown(const Search *search)
{
    double deviation = deviation_of(search);
    bool is_best_there_is =
        search->is_refused ? search->best.chance <= CHANCE_LARGE : !may_be_default(search);
    return deviation <= DEVIATION_GOOD || (deviation <= DEVIATION_MAX && is_best_there_is);
}

static bool estimate_in_turns(Search *search, Error *error)
{
    const Rig *rig = &search->crew->plan->rig;
    size_t count = search->count;
    if (rig->cameras) {
        stills_add_rig(&search->stills, rig);
        return estimate(search, error);
    }
    if (count > FRAMES_MIN) {
        add_burst(search);
        if (!estimate(search, error))
            return false;
    }
    if (search->best.has_unregistered_color && may_be_default(search))
        return true;
    size_t usual = count / FRAMES_ONE_IN + count / search->step / STEPS_ONE_IN;
    usual = MIN(MAX(usual, FRAMES_MIN), FRAMES_MAX);
    if (search->best.chance > CHANCE_SMALL) {
        add_runs(search, usual, search->step);
        if (!estimate(search, error))
            return false;
    }
    if (search->best.chance <= CHANCE_LARGE || count <= usual || search->is_unturned)
        return true;
    add_runs(search, MIN(3 * usual, FRAMES_AT_LAST), search->step);
    return estimate(search, error);
}

static bool find_focal(Search *search, FoundFocal *focal, Error *error)
{
    Plan *plan = search->crew->plan;
    search->pixels = search->frame.rgbd.depth.fx;
    search->best = FOCAL_UNKNOWN;
    search->step = MAX(search->count / FRAMES_MAX, 1);
    if (!estimate_in_turns(search, error))
        return false;
    if (is_shown(search)) {
        *focal = focal_of(search);
        announce(search, *focal);
    } else if (search->is_refused) {
        *error = search->refusal;
        error_append(
            error, "; tracking finds a focal length only where the camera turns far enough before "
                   "things that are not flat");
        return plan_refuse(plan, search->recording, error);
    }
    return true;
}

static bool search_plan(Search *search, bool *is_found, Error *error)
{
    Plan *plan = search->crew->plan;
    for (size_t i = 0; i < plan_count_recordings(plan); i++) {
        Source *source;
        FoundFocal focal = {0};
        search->recording = i;
        if (!plan_lend_source(plan, i, &source, error))
            return false;
        bool is_open = source && lacks_focal(search, source);
        if ((is_open && !find_focal(search, &focal, error)) ||
            !plan_set_focal(plan, i, focal, error))
            return false;
        *is_found |= focal.pixels > 0;
        if (is_open && plan->rig.cameras)
            break; /* it holds for all of the rig's cameras that have this size */
    }
    return true;
}

bool focal_pass_run(Crew *crew, const Listener *listener, bool *is_found, Error *error)
{
    Search *search = calloc(1, sizeof *search);
    if (!search)
        return fail_memory(error);
    search->crew = crew;
    search->listener = listener;
    bool ok = search_plan(search, is_found, error);
    plan_rewind(crew->plan);
    frame_free(&search->frame);
    free(search);
    return ok;
}
