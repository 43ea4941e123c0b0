#include "run/stills.h"

#include <sys/param.h>

#include "run/route.h"

/* They do not depend on --shard or on the step of --frames, so all parts of a job agree. */
void stills_add_rig(Stills *stills, const Rig *rig)
{
    const FrameSelection *chosen = &rig->settings->source.frames;
    size_t first = (size_t)chosen->first,
           count = MIN((size_t)chosen->end, rig->instants.count) - first;
    size_t parts = MIN(count, STILLS_MAX / RIG_CAMERAS_MAX);
    for (size_t camera = 0; camera < rig->camera_count; camera++) {
        for (size_t part = 0; part < parts; part++) {
            size_t instant = rig_fullest_instant(rig, first + part * count / parts,
                                                 first + (part + 1) * count / parts);
            size_t frame = instant_frames(&rig->instants, instant)[camera];
            if (frame != NO_FRAME)
                stills_add(stills, (Pick){camera, frame}, instant);
        }
    }
}

static bool log_still(void *context, const FrameReport *report, Error *error)
{
    Stills *stills = context;
    stills->cameras[stills->tracking.logged] = report->rgbd;
    if (stills->listener && report->status != FRAME_FAILED)
        stills->listener->on_notes(stills->listener->context, &report->notes);
    return tracking_log(&stills->tracking, report, error);
}

bool stills_take(Stills *stills, Crew *crew, Error *error)
{
    const Settings *settings = crew->plan->settings;
    if (!tracking_open(&stills->tracking, settings, crew->count, error))
        return false;
    stills->tracking.tracker.takes_stills = true;
    stills->tracking.tracker.keys.is_rig = settings->source.is_rig;
    Route route = {.settings = settings, .tracking = &stills->tracking};
    Pass pass = {route_frame, &route, {.on_frame = log_still, .context = stills}, &(Summary){0}};
    plan_pick(crew->plan, stills->picks, stills->count);
    bool ok = crew_run_pass(crew, &pass, error);
    plan_pick(crew->plan, NULL, 0);
    KeyFrames *keys = &stills->tracking.tracker.keys;
    for (size_t i = 0; i < keys->count; i++)
        keys->items[i].instant = stills->instants[keys->items[i].sequence];
    return ok;
}
