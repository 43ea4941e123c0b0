#include "resume/resume.h"

#include "base/output.h"
#include "cloud/inspect.h"
#include "resume/fingerprint.h"

/* True if a picture or poses are to be made with the cloud, and are not there. */
static bool lacks_companion(const OutputChoices *output)
{
    return (output->preview && !output_replaces_file(output->preview)) ||
           (output->poses && output->product == PRODUCT_SCENE &&
            !output_replaces_file(output->poses));
}

static bool lacks_side_file(const char *path, const CloudStyle *style)
{
    Path side;
    for (SideFile kind = 0; kind < style_side_files(style); kind++)
        if (!side_file_path(&side, path, kind, &(Error){0}) || !side_file_is_ours(side.text, kind))
            return true;
    return false;
}

/* Sets `*is_found` for a whole cloud of ours. The guard has refused files that are no clouds. */
static bool find_old_file(const Settings *settings, const char *path, CloudFile *file,
                          bool *is_found, Notes *notes, Error *error)
{
    *is_found = false;
    if (!settings->skip_existing || !output_replaces_file(path))
        return true;
    bool is_cloud = cloud_inspect(path, file);
    *is_found = is_cloud && cloud_is_complete(path, file);
    /* Another program's mesh does not tell whether it is whole. */
    if (is_cloud && !file->is_ours && (*is_found || file->style.format->is_for_meshes))
        return fail(
            error,
            "%s: another program wrote it, so it may be out of date; move it away, or leave "
            "out --skip-existing to replace it",
            path);
    if (!*is_found)
        notes_add(notes, NOTE_WARNING_ONCE, "%s is empty or cut short, so it is made again", path);
    *is_found =
        *is_found && !lacks_companion(&settings->output) && !lacks_side_file(path, &file->style);
    return true;
}

static bool is_up_to_date(const CloudFile *file, const char *path, const CloudStyle *style,
                          bool has_color, const Provenance *wanted, Notes *notes)
{
    const CloudStyle *old = &file->style;
    const Provenance *made = &file->provenance;
    bool has_same_style = old->ascii == style->ascii && old->mesh == style->mesh &&
                          (style->format->has_faces_only ||
                           style_columns(old, file->has_color) == style_columns(style, has_color));
    if (old->format == style->format && (has_same_style || file->hides_style) && made->is_known &&
        !made->is_partial && made->options == wanted->options && made->cameras == wanted->cameras)
        return true;
    notes_add(notes, NOTE_WARNING_ONCE, "%s %s, so it is made again", path,
              made->is_partial ? "lacks frames"
              : made->is_known ? "was made from other images, options, cameras or poses"
                               : "does not tell how it was made");
    return false;
}

bool resume_frame_is_done(const Settings *settings, Frame *frame, bool *is_done, Error *error)
{
    const FrameInfo *info = &frame->info;
    CloudFile file;
    Provenance wanted = {0};
    if (!find_old_file(settings, info->output, &file, is_done, &frame->notes, error))
        return false;
    *is_done = *is_done && fingerprint_frame(settings, info, frame->style.units, &wanted) &&
               is_up_to_date(&file, info->output, &frame->style, frame_is_colored(info), &wanted,
                             &frame->notes);
    return true;
}

bool resume_scene_is_done(Plan *plan, bool *is_done, Notes *notes, Error *error)
{
    const Settings *settings = plan->settings;
    const OutputChoices *output = &settings->output;
    CloudFile file;
    Provenance wanted = {0};
    if (!find_old_file(settings, output->path, &file, is_done, notes, error))
        return false;
    if (*is_done) {
        *is_done = fingerprint_scene(plan, &wanted) &&
                   is_up_to_date(&file, output->path, &output->path_style, plan->merges_color,
                                 &wanted, notes);
        plan_rewind(plan);
    }
    return true;
}

bool resume_instant_is_done(const Settings *settings, const FrameInfo *first, bool *is_done,
                            Notes *notes, Error *error)
{
    CloudFile file;
    Provenance wanted = {0};
    if (!find_old_file(settings, first->output, &file, is_done, notes, error))
        return false;
    for (size_t i = 0; *is_done && i < first->instant_size; i++)
        *is_done = fingerprint_add_frame(settings, first->instant[i], &wanted);
    *is_done = *is_done && is_up_to_date(&file, first->output, &settings->output.path_style,
                                         frame_is_colored(first), &wanted, notes);
    return true;
}

bool resume_has_cloud(const char *path)
{
    CloudFile file;
    return output_replaces_file(path) && cloud_inspect(path, &file);
}
