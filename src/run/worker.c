#include "run/worker.h"

#include <unistd.h>

#include "base/clock.h"
#include "frame/dump.h"
#include "frame/scale_check.h"
#include "run/resume.h"

/* Beyond this many metres from the origin, a float no longer resolves a millimetre. */
#define FAR_FROM_ORIGIN 16384

/* One frame in one worker's hands. */
typedef struct {
    Worker *worker;
    const Settings *settings;
    Job *job;
    FrameReport *report;
    CloudStyle style;
    Transform to_output;
    Cloud cloud;
    double lap; /* when the present stage began */
} Task;

DeviceQueue *worker_queue(Worker *worker, Error *error)
{
    Profile *profile = worker->state->settings->profile ? &worker->profile : NULL;
    bool ok =
        worker->queue.handle || queue_open(&worker->queue, &worker->state->context, profile, error);
    return ok ? &worker->queue : NULL;
}

RecordLayout worker_layout(const Settings *settings, const CloudStyle *style, bool has_color)
{
    return record_layout(style->normals || output_is_shown(&settings->output),
                         has_color ? style->format->color_type : TYPE_ABSENT);
}

static void end_stage(Task *task, const char *name)
{
    task->lap = profile_lap(&task->worker->profile, name, task->lap);
}

static bool convert(Task *task, Error *error)
{
    const Settings *settings = task->settings;
    const FrameInfo *frame = &task->report->frame;
    const Inputs *inputs = &task->worker->inputs;
    Transform to_output = task->to_output;
    /* Voxels take the translation in double precision. */
    for (int row = 0; row < 3 && settings->output.voxel > 0; row++)
        to_output.m[row][3] = 0;
    if (transform_distance(&task->to_output) > FAR_FROM_ORIGIN)
        notes_add(&task->report->notes, NOTE_WARNING,
                  "the poses lie over 16 km from the origin, where floats round coordinates by a "
                  "millimetre or more; subtract an offset from them");
    DeviceQueue *queue = worker_queue(task->worker, error);
    if (!queue)
        return false;
    Worker *worker = task->worker;
    FrameImages images = {&inputs->depth, frame->color.name ? &inputs->color : NULL,
                          frame->mask.name ? &inputs->mask : NULL};
    DeviceFrame device =
        prepare(&worker->stages, queue, images, &task->report->rig, &settings->processing);
    task->report->is_staged = device.is_staged;
    task->cloud.layout = worker_layout(settings, &task->style, frame->color.name);
    pack_frame(&worker->pack, &device, &to_output, &task->cloud, &task->report->counts);
    bool ok = queue_finish(queue, error) &&
              (!frame->dump_folder ||
               dump_stages(&device, frame->dump_folder, worker->state->temp_files, error));
    prepare_end(&worker->stages, queue);
    return ok || (error->kind == ERROR_INPUT && error_prefix(error, "%s: ", inputs->depth.label));
}

static bool add_to_voxels(Task *task, VoxelGrid *grid, Error *error)
{
    Worker *worker = task->worker;
    const double origin[3] = {task->to_output.m[0][3], task->to_output.m[1][3],
                              task->to_output.m[2][3]};
    if (!worker->cache)
        worker->cache = voxel_cache_create();
    if (!grid || !worker->cache)
        return fail_memory(error);
    double reach = task->report->counts.farthest * camera_longest_ray(&task->report->rig.depth);
    if (!voxel_can_hold(task->settings->output.voxel, &task->cloud, origin, reach))
        return fail(error,
                    "%s: a point lies 2^31 cells from the origin; cut it off with --max-depth, or "
                    "raise --voxel",
                    worker->inputs.depth.label);
    bool ok = voxel_add(grid, worker->cache, &task->cloud, origin, error);
    end_stage(task, "voxels");
    return ok;
}

static bool thin_to_voxels(Task *task, Error *error)
{
    Worker *worker = task->worker;
    if (!worker->voxels)
        worker->voxels = voxel_grid_create(task->settings->output.voxel);
    bool ok =
        add_to_voxels(task, worker->voxels, error) &&
        voxel_collect(worker->voxels, task->cloud.layout, &worker->means, &task->cloud, error);
    if (!ok) { /* it may hold part of this frame */
        voxel_grid_destroy(worker->voxels);
        worker->voxels = NULL;
    }
    return ok;
}

/* One of many outputs fails alone, unless the folder that is to hold them all has failed. */
static void classify_output_failure(const Task *task, Error *error)
{
    if (error->kind == ERROR_CLOSED_PIPE)
        error->kind = ERROR_INPUT;
    if (!task->report->frame.is_output_listed && access(task->settings->output.path, W_OK) != 0)
        error->kind = ERROR_FATAL;
}

static bool deliver_alone(Task *task, Error *error)
{
    RunState *state = task->worker->state;
    Destinations to = state->destinations;
    to.file = task->report->frame.output;
    if (task->settings->output.voxel > 0 && !thin_to_voxels(task, error))
        return false;
    /* A list's third column may lead into folders that are yet to be made. */
    Path folder = path_folder(to.file ? to.file : "");
    if (task->report->frame.is_output_listed && !path_make_folders(folder.text, 0777, error))
        return error_prefix(error, "%s: ", to.file);
    CloudOutputs outputs;
    bool ok = cloud_outputs_open(&outputs, to, &task->style, state->temp_files, error);
    const Provenance *provenance = &task->report->provenance;
    ok = ok && cloud_outputs_add(&outputs, &task->cloud, true, provenance, error) &&
         cloud_outputs_commit(&outputs, provenance, &task->worker->queue, error);
    cloud_outputs_close(&outputs);
    if (!ok && task->settings->output.is_batch)
        classify_output_failure(task, error);
    return ok;
}

static bool deliver_to_merge(Task *task, Error *error)
{
    RunState *state = task->worker->state;
    /* Voxels are summed in any order; all else goes frame by frame. */
    if (state->voxels)
        return add_to_voxels(task, state->voxels, error);
    if (!frame_queue_await_turn(&state->frames, task->job, error))
        return false;
    end_stage(task, "wait for turn");
    if (cloud_outputs_add(&state->merged, &task->cloud, false, &task->report->provenance, error))
        return true;
    /* The file may hold part of this frame, so no other can follow. */
    error->kind = error->kind == ERROR_INPUT ? ERROR_FATAL : error->kind;
    return false;
}

/* What can be told from the frame's names alone. */
static bool check_frame(Task *task, Error *error)
{
    const Settings *settings = task->settings;
    const FrameInfo *frame = &task->report->frame;
    if (frame->problem)
        return fail(error, "%s", frame->problem);
    if (!frame->output && settings->output.is_batch)
        return fail(error, "%s: no output is named; give -o FOLDER, or a third column",
                    frame->depth.name);
    if (!style_for_path(&settings->output.style, frame->output, &task->style, error)) {
        error->kind = ERROR_INPUT; /* a list's third column chose the format */
        return false;
    }
    return true;
}

static FrameStatus process(Task *task, Error *error)
{
    const Settings *settings = task->settings;
    RunState *state = task->worker->state;
    FrameReport *report = task->report;
    const FrameInfo *frame = &report->frame;
    if (!check_frame(task, error))
        return FRAME_FAILED;
    if (!settings->output.merge &&
        resume_frame_is_done(settings, frame, &task->style, &report->notes))
        return FRAME_EXISTS;
    if (frame->lacks_pose) {
        error_set(error, ERROR_INPUT, "%s: %s has no finite pose for its time, number or name",
                  frame->depth.name, frame->pose_source);
        return FRAME_UNPOSED;
    }

    if (!inputs_load(&task->worker->inputs, settings, report, error))
        return FRAME_FAILED;
    end_stage(task, "read and decode");
    if (!frame_queue_await_start(&state->frames, error))
        return FRAME_FAILED;
    task->lap = clock_seconds();
    task->to_output = settings_to_output(settings, &frame->pose);
    report->provenance = resume_provenance(settings, frame);
    report->provenance.upright = provenance_upright(&task->to_output, report->rig.depth.fy < 0);
    if (!convert(task, error))
        return FRAME_FAILED;
    end_stage(task, "convert");
    if (counts_points(&report->counts) == 0)
        return FRAME_EMPTY;
    const Inputs *inputs = &task->worker->inputs;
    scale_check(&inputs->depth, frame->mask.name ? &inputs->mask : NULL, &settings->processing,
                report);

    if (!(settings->output.merge ? deliver_to_merge : deliver_alone)(task, error))
        return FRAME_FAILED;
    end_stage(task, "write");
    report->points =
        task->cloud.grid_width ? counts_points(&report->counts) : task->cloud.point_count;
    report->faces = task->cloud.face_count;
    return FRAME_CONVERTED;
}

void *worker_run(void *argument)
{
    Worker *worker = argument;
    RunState *state = worker->state;
    for (Job *job; (job = frame_queue_take(&state->frames));) {
        Task task = {.worker = worker,
                     .settings = state->settings,
                     .job = job,
                     .report = &job->report,
                     .lap = clock_seconds()};
        job->report.status = process(&task, &job->report.error);
        if (job->report.status != FRAME_CONVERTED && job->report.status != FRAME_EXISTS &&
            !state->settings->output.merge) {
            output_abandon(job->report.frame.output);
            job->report.leaves_stale_file = resume_has_cloud(job->report.frame.output);
        }
        frame_queue_finish(&state->frames, job);
    }
    return NULL;
}

void worker_free(Worker *worker)
{
    stages_free(&worker->stages, &worker->queue);
    pack_stage_free(&worker->pack, &worker->queue);
    queue_close(&worker->queue);
    inputs_free(&worker->inputs);
    voxel_grid_destroy(worker->voxels);
    voxel_cache_destroy(worker->cache);
    bytes_free(&worker->means);
}
