#include "run/saved.h"

#include "base/file.h"
#include "guard/claims.h"
#include "guard/guard.h"
#include "guard/partial.h"
#include "run/saved_input.h"
#include "scene/voxel_cloud.h"
#include "sink/write.h"
#include "view/shading.h"

/* It must not move. */
typedef struct {
    const SavedRequest *request;
    const char *label;
    SavedInput input;
    OutputChoices choices; /* the settings', with a style that suits the cloud */
    Sink sink;
    DeviceQueue queue;
    Bytes means;
} Run;

static bool check_outputs(const Run *run, Error *error)
{
    const SavedRequest *request = run->request;
    const Settings *settings = request->settings;
    const OutputChoices *output = &run->choices;
    Guard guard = {0};
    bool ok = claims_check_distinct(
        (const char *[]){settings->prints_json ? "-" : NULL, output->path, output->preview}, 3,
        error);
    for (size_t i = 0; i < request->count; i++)
        ok = ok && guard_add_input(&guard, request->paths[i], error);
    for (size_t i = 0; i < run->input.images.count; i++)
        ok = ok && guard_add_input(&guard, run->input.images.strings[i], error);
    for (size_t i = 0; i < COUNT_OF(settings->other_inputs); i++)
        ok = ok && guard_add_input(&guard, settings->other_inputs[i], error);
    ok = ok && guard_check_cloud(&guard, output->path, &output->path_style, ROLE_DERIVED, error) &&
         guard_check(&guard, output->preview, ROLE_PREVIEW, error) &&
         (!settings->prints_json || guard_check(&guard, "-", ROLE_DERIVED, error));
    guard_free(&guard);
    const Provenance *made = &run->input.saved.provenance;
    const char *kept = ok && (made->is_partial || made->shard_count > 1)
                           ? partial_file_to_keep(output, made, true, false)
                           : NULL;
    return ok && (!kept || fail(error,
                                "%s: the old file is kept, as the new one lacks frames; write to a "
                                "new file",
                                kept));
}

/* Says why a mesh's texture cannot be written, or is NULL. */
static const char *texture_obstacle(const Run *run)
{
    const OutputChoices *choices = &run->choices;
    const CloudFormat *format = choices->path_style.format;
    const Cloud *cloud = &run->input.saved.cloud;
    bool is_file = !choices->path || path_is_file(choices->path) || !path_exists(choices->path);
    if (run->input.saved.texture_obstacle)
        return run->input.saved.texture_obstacle;
    if (!cloud->texture.uvs)
        return run->request->count > 1 ? "--merge keeps no texture" : "points hold no texture";
    if (choices->max_faces && cloud->face_count > (size_t)choices->max_faces)
        return "--faces keeps no texture";
    if (!format->holds_texture)
        return "this format holds no texture";
    return format->side_files && (!is_file || path_is_stdio(choices->path))
               ? "a stream has no room for the texture's file"
               : NULL;
}

/* The output gets all that the cloud has, as far as its format holds it. */
static bool choose_style(Run *run, Notes *notes, Error *error)
{
    OutputChoices *choices = &run->choices;
    CloudStyle *style = &choices->path_style;
    const CloudFormat *format = style->format;
    const Cloud *cloud = &run->input.saved.cloud;
    bool has_faces = cloud->face_count > 0, has_labels = cloud_type(cloud, ATTRIBUTE_LABEL);
    if (!has_faces && (format->has_faces_only || choices->max_faces))
        return fail(error, "%s: %s needs a mesh, and these are points; make a mesh with --fuse",
                    run->label, choices->max_faces ? "--faces" : format->name);
    const char *obstacle = run->input.had_texture ? texture_obstacle(run) : "it has no texture";
    if (obstacle && choices->fusion.texture_side)
        return fail(error, "%s: %s; leave out --texture", run->label, obstacle);
    if (obstacle && run->input.had_texture && choices->path && format->color_type &&
        !format->has_faces_only)
        notes_add(notes, NOTE_INFO, "%s, so only the points get its colours", obstacle);
    style->is_textured = !obstacle;
    style->is_fused = choices->fusion.is_on = choices->picture.is_fused = has_faces;
    style->mesh = has_faces && format->face_rows;
    style->normals |= cloud_type(cloud, ATTRIBUTE_NORMAL) && !format_is_8d(format);
    style->labels = has_labels && format->label_type;
    if (has_faces != style->mesh || has_labels != style->labels)
        notes_add(notes, NOTE_INFO, "%s holds no %s, so they are left out", format->name,
                  has_faces != style->mesh ? "faces" : "labels");
    return !format_is_8d(format) ||
           saved_set_attribute(&run->input.saved, ATTRIBUTE_COLOR, true, error);
}

static bool add_normals(Run *run, Notes *notes, Error *error)
{
    SavedCloud *saved = &run->input.saved;
    const CloudStyle *style = &run->choices.path_style;
    bool wants_normals = output_is_shown(&run->choices) || run->choices.style.normals ||
                         (style->normals && style->format == &glb_format);
    if (run->choices.style.normals && saved->lacks_normals && !saved->cloud.face_count)
        notes_add(notes, NOTE_INFO, "%s: the normals are estimated, and all face one viewpoint",
                  run->label);
    return !wants_normals || shading_complete_normals(saved, error);
}

static bool write_outputs(Run *run, Error *error)
{
    const SavedRequest *request = run->request;
    const OutputChoices *choices = &run->choices;
    const Provenance *read = &run->input.saved.provenance;
    Totals *totals = &request->summary->totals;
    Cloud cloud = run->input.saved.cloud;
    totals->has_color = cloud_has_color(&cloud);
    totals->provenance = provenance_derive(read, choices->path_style.units);
    if (choices->voxel > 0 && !voxel_cloud(&cloud, choices->voxel, &run->queue,
                                           (size_t)request->settings->jobs, &run->means, error))
        return error_prefix(error, "%s: ", run->label);
    level_measure(&run->input.level, &cloud, totals->size);
    if (!sink_write_scene(&run->sink, &cloud, totals, &run->queue, error))
        return false;
    if (read->is_partial && (choices->path || choices->preview))
        request->summary->outcome = OUTCOME_PARTIAL;
    totals->faces = choices->path_style.mesh || !choices->path ? totals->faces : 0;
    return cloud_outputs_commit(&run->sink.outputs, &(Output){0}, error);
}

static bool open_queue(Run *run, Error *error)
{
    const DeviceOpener *opener = &run->request->device;
    DeviceContext *device = opener->open(opener->context, error);
    return device && queue_open(&run->queue, device, NULL, error);
}

bool saved_run(const SavedRequest *request, Error *error)
{
    Notes *notes = &request->summary->notes;
    Run run = {request, file_label(*request->paths), .choices = request->settings->output};
    const OutputChoices *choices = &run.choices;
    run.sink = (Sink){.choices = choices, .notes = notes, .is_upright = true};
    bool ok = saved_input_read(&run.input, request->paths, request->count, request->settings, notes,
                               error) &&
              choose_style(&run, notes, error) && check_outputs(&run, error) &&
              cloud_outputs_open(&run.sink.outputs, choices, choices->path, &choices->path_style,
                                 request->viewer_copy, request->temp_files, error) &&
              add_normals(&run, notes, error) &&
              (!saved_needs_device(choices) || open_queue(&run, error)) &&
              write_outputs(&run, error);
    cloud_outputs_close(&run.sink.outputs);
    queue_close(&run.queue);
    bytes_free(&run.means);
    saved_input_free(&run.input);
    return ok;
}
