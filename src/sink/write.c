#include "sink/write.h"

#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "cloud/simplify.h"
#include "level/level.h"

/* Applies --sample, if it is given. `name` seeds the draw. It is the frame's, or "" for a scene. */
static bool take_sample(Cloud *cloud, const OutputChoices *choices, const char *name,
                        Bytes *storage, Notes *notes, Error *error)
{
    size_t count = (size_t)choices->sample;
    if (count == 0 || cloud->point_count == 0)
        return true;
    if (cloud->point_count < count)
        notes_add(notes, NOTE_WARNING_ONCE,
                  "%s has only %zu points, so some repeat to make up --sample %zu",
                  *name ? file_label(name) : "the scene", cloud->point_count, count);
    return sampling_draw(cloud, count, sampling_seed(choices->seed, path_name(name)), storage,
                         error);
}

static bool write_files(CloudOutputs *outputs, const Sink *sink, Frame *frame, Error *error)
{
    return cloud_outputs_open(outputs, sink->choices, frame->info.output, &frame->style,
                              sink->viewer_copy, sink->temp_files, error) &&
           cloud_outputs_add(outputs, &frame->cloud, true, &frame->provenance, error) &&
           cloud_outputs_finish(outputs, &frame->provenance, frame->device.queue, error);
}

/* A bad output fails only its own frame, unless the folder for all outputs is at fault. */
static void classify_failure(const Sink *sink, const Frame *frame, Error *error)
{
    if (error->kind == ERROR_CLOSED_PIPE)
        error->kind = ERROR_INPUT;
    if (!frame->info.is_output_listed && access(sink->choices->path, W_OK) != 0)
        error->kind = ERROR_FATAL;
}

bool sink_write_frame(Sink *sink, Frame *frame, Error *error)
{
    const OutputChoices *choices = sink->choices;
    const FrameInfo *info = &frame->info;
    /* A list's third column, and a tree, may lead into folders that do not exist yet. */
    if ((info->is_output_listed || info->recording) &&
        !path_make_folders(path_folder(info->output).text, 0777, error))
        return error_prefix(error, "%s: ", info->output);
    if (!take_sample(&frame->cloud, choices, info->depth.name, &frame->sampled, &frame->notes,
                     error) ||
        !cloud_simplify(&frame->cloud, (size_t)choices->max_faces, &frame->sampled, error))
        return false;
    if (choices->product == PRODUCT_FRAME && choices->poses)
        return write_files(&sink->outputs, sink, frame, error);
    CloudOutputs outputs;
    bool ok = write_files(&outputs, sink, frame, error) &&
              cloud_outputs_commit(&outputs, &(Output){0}, error);
    cloud_outputs_close(&outputs);
    if (!ok && choices->product == PRODUCT_FILE_PER_FRAME)
        classify_failure(sink, frame, error);
    return ok;
}

void sink_note_bounds(const Sink *sink, const Cloud *scene)
{
    if (!sink->choices->tells_bounds)
        return;
    Bounds box = {0};
    for (size_t i = 0; i < scene->point_count; i++)
        bounds_add(&box, i == 0, cloud_point(scene, i).position);
    notes_add(sink->notes, NOTE_DETAIL, "the scene spans --crop %.3f,%.3f,%.3f,%.3f,%.3f,%.3f",
              box.least[0], box.most[0], box.least[1], box.most[1], box.least[2], box.most[2]);
}

bool sink_glimpse(Reservoir *glimpse, const Cloud *frame, Error *error)
{
    enum { POINTS_MAX = 4096 };
    float positions[POINTS_MAX][3];
    size_t all = frame->point_count, count = all < POINTS_MAX ? all : POINTS_MAX;
    uint64_t random = 0;
    for (size_t i = 0; i < count; i++)
        memcpy(positions[i],
               cloud_position(frame, i * all / count + random_below(&random, all / count)),
               sizeof *positions);
    Cloud some = {.layout = record_layout(false, TYPE_ABSENT, TYPE_ABSENT),
                  .point_count = count,
                  .records = (const uint8_t *)positions};
    glimpse->capacity = PATCHES_POINTS;
    return reservoir_add(glimpse, &some, error);
}

static void measure(const Sink *sink, const Cloud *scene, const Level *level, Totals *totals)
{
    const Level as_it_is = {.floor_from_cloud = transform_identity()};
    level_measure(sink->is_level ? &as_it_is : level, scene, totals->size);
}

bool sink_measure(const Sink *sink, const Cloud *sample, Totals *totals, Error *error)
{
    Level level;
    if (!level_of_cloud(sample, &totals->provenance.viewpoints, &level, error))
        return false;
    measure(sink, sample, &level, totals);
    return true;
}

/* A rig's instants must all stand alike, so only their cameras have a say. */
static bool stand_upright(const Sink *sink, const Cloud *scene, Totals *totals, Error *error)
{
    Provenance upright = totals->provenance;
    Level level = {0};
    sink_note_bounds(sink, scene);
    if (sink->is_private || sink->is_upright)
        return true;
    if (!level_stand_upright(scene, &upright, &level, error))
        return false;
    if (level.has_up || totals->provenance.viewpoints.count > 1)
        totals->provenance = upright;
    measure(sink, scene, &level, totals);
    return true;
}

bool sink_write_scene(Sink *sink, const Cloud *scene, Totals *totals, DeviceQueue *queue,
                      Error *error)
{
    Cloud cloud = *scene;
    Bytes sampled = {0};
    bool ok = stand_upright(sink, scene, totals, error) &&
              take_sample(&cloud, sink->choices, "", &sampled, sink->notes, error) &&
              cloud_simplify(&cloud, (size_t)sink->choices->max_faces, &sampled, error) &&
              cloud_outputs_add(&sink->outputs, &cloud, true, &totals->provenance, error) &&
              cloud_outputs_finish(&sink->outputs, &totals->provenance, queue, error);
    totals->points = cloud.point_count;
    totals->faces = cloud.face_count;
    bytes_free(&sampled);
    return ok;
}

bool sink_write_mesh(Sink *sink, const Mesh *mesh, Totals *totals, DeviceQueue *queue, Error *error)
{
    Provenance *provenance = &totals->provenance;
    Cloud vertices = cloud_of_mesh(mesh);
    totals->points = mesh->vertex_count;
    totals->faces = sink->choices->path_style.mesh ? mesh->face_count : 0;
    provenance->upright_from_output = viewpoints_level_from_output(&provenance->viewpoints);
    return stand_upright(sink, &vertices, totals, error) &&
           cloud_outputs_add(&sink->outputs, &vertices, true, provenance, error) &&
           cloud_outputs_finish(&sink->outputs, provenance, queue, error);
}
