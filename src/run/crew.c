#include "run/crew.h"

#include <stdlib.h>
#include <string.h>

#include "base/thread.h"
#include "frame/video_color.h"

static int count_regular_workers(const Plan *plan)
{
    int jobs = plan->settings->jobs;
    if (plan->is_open_ended || plan->total >= (size_t)jobs)
        return jobs;
    return plan->total > 0 ? (int)plan->total : 1;
}

/* Spare workers (see spare_pays) are few, so that they add little memory. One core gets none. */
static int count_spares(const Plan *plan)
{
    enum { SPARES = 2 };
    const Settings *settings = plan->settings;
    int most = settings->jobs + SPARES;
    bool are_wanted = !settings->jobs_given && settings->jobs >= SPARES && most <= JOBS_MAX &&
                      ((plan->tree && plan->is_open_ended) || plan->total > (size_t)most);
    return are_wanted ? SPARES : 0;
}

bool crew_open(Crew *crew, Plan *plan, DeviceOpener opener, Error *error)
{
    int regular = count_regular_workers(plan), count = regular + count_spares(plan);
    *crew =
        (Crew){.plan = plan, .opener = opener, .workers = calloc((size_t)count, sizeof(Worker))};
    if (!crew->workers)
        return fail_memory(error);
    crew->count = count;
    crew->regular_count = regular;
    for (int i = 0; i < count; i++) {
        Worker *worker = &crew->workers[i];
        worker->crew = crew;
        worker->spare = regular + i < count ? &crew->workers[regular + i] : NULL;
        worker->frame.slot = i;
        worker->frame.has_spare_core = 2 * count <= plan->settings->jobs;
    }
    return true;
}

static bool open_queue(Worker *worker, DeviceContext *device, Error *error)
{
    Profile *profile = worker->crew->plan->settings->profile ? &worker->frame.profile : NULL;
    return worker->queue.context || queue_open(&worker->queue, device, profile, error);
}

bool worker_await_device(Worker *worker, Error *error)
{
    DeviceContext *device = frame_queue_await_device(&worker->crew->frames, error);
    return device && open_queue(worker, device, error);
}

bool worker_load(Worker *worker, const Settings *settings, Error *error)
{
    Frame *frame = &worker->frame;
    bool is_loaded = frame_load(frame, &settings->load, &settings->processing, error);
    bool is_picture = frame->depth.label == frame->info.depth.name && frame->depth.channels == 3;
    if (!is_loaded && is_picture && settings->source.list && !frame->info.color.name)
        error_append(
            error,
            "; a list pairs only the names on one line, but arguments are sorted and paired");
    if (frame->is_unit_open && trial_ask_home(&worker->home, &frame->info, settings))
        is_loaded = frame_judge_depth(frame, &settings->load, &settings->processing, error);
    return is_loaded &&
           (!frame->info.color.video || video_color_read(frame, settings->load.mirror, error));
}

/*
 * A core idles while its worker and a CPU device's threads wake each other; a spare worker fills
 * that gap. (PoCL's basic driver has no gap, but does not support threads.) Large frames get no
 * spare, because there the gap is small and another frame's memory is not.
 */
static bool spare_pays(const Worker *worker)
{
    const Frame *frame = &worker->frame;
    return worker->queue.context && worker->queue.context->device.type & CL_DEVICE_TYPE_CPU &&
           frame->depth.pixels.size + frame->color.pixels.size <= 2 * MEBIBYTE;
}

static void *work(void *argument)
{
    Worker *worker = argument, *spare = worker->spare;
    Crew *crew = worker->crew;
    bool spare_runs = false;
    for (FrameReport *report; (report = frame_queue_take(&crew->frames, &worker->frame));) {
        crew->pass->visit(crew->pass->context, worker, report);
        if (spare && !spare_runs && report->status == FRAME_CONVERTED && spare_pays(worker))
            spare_runs = thread_start(&spare->thread, work, spare) == 0;
        frame_queue_finish(&crew->frames, &worker->frame);
        frame_clear(&worker->frame);
    }
    if (spare_runs)
        pthread_join(spare->thread, NULL);
    return NULL;
}

/* Returns how many have started; if those are too few, `error` says why. */
static int start_threads(Crew *crew, int count, Error *error)
{
    for (int i = 0; i < count; i++) {
        int cause = thread_start(&crew->workers[i].thread, work, &crew->workers[i]);
        if (cause) {
            error_set(error, ERROR_FATAL, "cannot start worker %d of %d: %s; lower --jobs", i + 1,
                      count, strerror(cause));
            return i;
        }
    }
    return count;
}

bool crew_open_device(Crew *crew, Error *error)
{
    if (!crew->device)
        crew->device = crew->opener.open(crew->opener.context, error);
    return crew->device != NULL;
}

DeviceQueue *crew_lend_queue(Crew *crew, Error *error)
{
    bool is_open = crew_open_device(crew, error) && open_queue(crew->workers, crew->device, error);
    return is_open ? &crew->workers->queue : NULL;
}

bool crew_run_pass(Crew *crew, const Pass *pass, Error *error)
{
    FrameQueue *frames = &crew->frames;
    if (!frame_queue_open(frames, crew->plan, crew->count, pass->listener, pass->summary, error))
        return false;
    crew->pass = pass;
    /* With --jobs 1 this thread does the work itself, which suits debuggers and simulators. */
    int wanted = crew->plan->settings->jobs == 1 ? 0 : crew->regular_count;
    int started = start_threads(crew, wanted, error);
    /* The workers load their first frames while the device opens. */
    if (started == wanted && crew_open_device(crew, error))
        frame_queue_set_device(frames, crew->device);
    else
        frame_queue_stop(frames, error);
    if (wanted == 0)
        work(crew->workers);
    for (int i = 0; i < started; i++)
        pthread_join(crew->workers[i].thread, NULL);
    frame_queue_close(frames);
    if (frames->is_stopped)
        *error = frames->error;
    return !frames->is_stopped;
}

DeviceQueue *crew_retire(Crew *crew, Error *error)
{
    for (int i = 0; i < crew->count; i++)
        frame_free(&crew->workers[i].frame);
    return crew_lend_queue(crew, error);
}

void crew_close(Crew *crew)
{
    for (int i = 0; i < crew->count; i++) {
        frame_free(&crew->workers[i].frame);
        queue_close(&crew->workers[i].queue);
    }
    free(crew->workers);
}
