#include "plan/output_names.h"

#include <string.h>

#include "base/hash.h"
#include "frame/dump.h"

Path output_name_after(const char *depth)
{
    Path name = path_stem(path_name(depth));
    size_t length = strlen(name.text), tail = strlen("_depth");
    if (length > tail && words_match(name.text + length - tail, ".depth|_depth"))
        name.text[length - tail] = '\0';
    return name;
}

const char *output_in_folder(const OutputChoices *output, const char *depth, StringPool *strings,
                             Error *error)
{
    return pool_format(strings, error, "%s%s%s.%s", output->path,
                       *path_name(output->path) ? "/" : "", output_name_after(depth).text,
                       format_suffix(output->path_style.format));
}

static bool name_cloud(OutputNames *names, FrameInfo *frame, Notes *notes, Error *error)
{
    if (names->settings->output.product != PRODUCT_FILE_PER_FRAME) {
        frame->output = names->settings->output.path;
        return true;
    }
    frame->is_output_listed = frame->output != NULL;
    if (frame->problem || (!frame->output && !names->settings->output.path))
        return true;
    if (!frame->output &&
        !(frame->output =
              output_in_folder(&names->settings->output, frame->depth.name, names->strings, error)))
        return false;
    Claimant claimant = {names->is_stream ? ++names->lines : 0,
                         frame->is_output_listed ? 0 : hash_text(0, frame->depth.name),
                         names->is_stream && !frame->is_output_listed &&
                             !path_exists(frame->depth.path)};
    ClaimResult result;
    if (!claims_add(&names->claims, frame->output, claimant, &result, error))
        return error->kind == ERROR_INPUT; /* the name is too long; writing it will say so */
    frame->repeats_output = result == CLAIM_REPEATED;
    if (frame->repeats_output && names->repeats++ == 0)
        notes_add(notes, NOTE_INFO, "%s is named again; the last line wins", frame->output);
    return result != CLAIM_REFUSED ||
           fail(error,
                "%s: an earlier frame or output is also written to %s; give each its own name in "
                "the third column of a --list",
                frame->depth.name, frame->output);
}

static bool claim_for_good(OutputNames *names, const char *path, bool *is_taken, Error *error)
{
    ClaimResult result;
    bool ok = claims_add(&names->claims, path, (Claimant){0}, &result, error);
    *is_taken = result == CLAIM_REFUSED;
    return ok;
}

static bool claim_stage(OutputNames *names, const FrameInfo *frame, StageFile stage, bool *is_taken,
                        Error *error)
{
    Path path;
    return path_join(&path, frame->dump_folder, stage_files[stage], error) &&
           claim_for_good(names, path.text, is_taken, error);
}

/* Of many frames, each gets a subfolder named after its depth image, with a number if need be. */
static bool name_dump_folder(OutputNames *names, FrameInfo *frame, Notes *notes, Error *error)
{
    const char *root = names->settings->dump_folder, *name = path_name(frame->depth.name);
    StringPool *pool = names->strings;
    const char *plain = names->settings->source.depth
                            ? root
                            : pool_format(pool, error, "%s/%s", root, path_stem(name).text);
    bool is_taken = true;
    for (int tries = 1; is_taken && (tries == 1 || !names->settings->source.depth); tries++) {
        frame->dump_folder = tries == 1 ? plain : pool_format(pool, error, "%s-%d", plain, tries);
        if (!frame->dump_folder || !claim_stage(names, frame, STAGE_METRES, &is_taken, error))
            return false;
    }
    if (frame->dump_folder != plain)
        notes_add(notes, NOTE_WARNING_ONCE, "%s is another frame's: the stages of %s go to %s",
                  plain, frame->depth.name, frame->dump_folder);
    for (StageFile stage = STAGE_METRES + 1; !is_taken && stage < STAGE_FILE_COUNT; stage++)
        if (!claim_stage(names, frame, stage, &is_taken, error))
            return false;
    return !is_taken ||
           fail(error,
                "%s: --dump-stages would write over another output there; name another folder",
                frame->dump_folder);
}

bool output_names_add_frame(OutputNames *names, FrameInfo *frame, Notes *notes, Error *error)
{
    return guard_add_input(&names->guard, frame->depth.path, error) &&
           guard_add_input(&names->guard, frame->color.path, error) &&
           guard_add_input(&names->guard, frame->camera.file, error) &&
           guard_add_input(&names->guard, frame->is_mask_listed ? frame->mask.path : NULL, error) &&
           name_cloud(names, frame, notes, error) &&
           (!names->settings->dump_folder || frame->problem ||
            name_dump_folder(names, frame, notes, error));
}

static bool add_inputs(Guard *guard, const Entries *files, Error *error)
{
    FOR_EACH_ENTRY (file, files)
        if (!guard_add_input(guard, file->path, error))
            return false;
    return true;
}

static bool add_side_images(Guard *guard, const SideImages *images, Error *error)
{
    return images->partners.files.count ? add_inputs(guard, &images->partners.files, error)
                                        : guard_add_input(guard, images->path, error);
}

bool output_names_open(OutputNames *names, const Settings *settings, Source *source, Error *error)
{
    *names = (OutputNames){.settings = settings,
                           .strings = &source->recording.strings,
                           .is_stream = source_is_stream(source)};
    Guard *guard = &names->guard;
    bool ok = add_inputs(guard, &source->recording.side_files, error) &&
              add_side_images(guard, &source->masks, error) &&
              add_side_images(guard, &source->labels, error) &&
              add_inputs(guard, &source->poses.partners.files, error) &&
              guard_add_input(guard, source->poses.trajectory.path, error) &&
              guard_add_input(guard, settings->source.list, error);
    for (size_t i = 0; i < COUNT_OF(settings->other_inputs); i++)
        ok = ok && guard_add_input(guard, settings->other_inputs[i], error);

    const OutputChoices *output = &settings->output;
    Path sides[SIDE_FILE_COUNT];
    const char *outputs[] = {[SIDE_FILE_COUNT] = settings->prints_json ? "-" : NULL,
                             output->product == PRODUCT_FILE_PER_FRAME ? NULL : output->path,
                             output->preview,
                             output->poses};
    for (SideFile kind = 0; output->path && kind < style_side_files(&output->path_style); kind++) {
        ok = ok && side_file_path(&sides[kind], output->path, kind, error);
        outputs[kind] = sides[kind].text;
    }
    for (size_t i = 0; ok && i < COUNT_OF(outputs); i++) {
        bool is_taken = false;
        ok = !outputs[i] || claim_for_good(names, outputs[i], &is_taken, error);
        if (ok && is_taken)
            return fail_usage(error,
                              "%s: the cloud, the preview, the poses and --json need a file each",
                              outputs[i]);
    }
    return ok;
}

bool output_names_check_frame(OutputNames *names, const FrameInfo *frame, Error *error)
{
    bool ok = names->settings->output.product != PRODUCT_FILE_PER_FRAME ||
              guard_check(&names->guard, frame->output, ROLE_CLOUD, error);
    for (StageFile stage = 0; ok && frame->dump_folder && stage < STAGE_FILE_COUNT; stage++) {
        Path path;
        ok = (stage == STAGE_COLOR && !frame->color.name) ||
             (path_join(&path, frame->dump_folder, stage_files[stage], error) &&
              guard_check(&names->guard, path.text, ROLE_STAGE, error));
    }
    return ok;
}

bool output_names_check_run(OutputNames *names, Error *error)
{
    const Settings *settings = names->settings;
    return (settings->output.product == PRODUCT_FILE_PER_FRAME ||
            guard_check_cloud(&names->guard, settings->output.path, &settings->output.path_style,
                              ROLE_CLOUD, error)) &&
           guard_check(&names->guard, settings->output.preview, ROLE_PREVIEW, error) &&
           guard_check(&names->guard, settings->output.poses, ROLE_POSES, error) &&
           (!settings->prints_json || guard_check(&names->guard, "-", ROLE_CLOUD, error));
}

void output_names_close(OutputNames *names)
{
    guard_free(&names->guard);
    claims_free(&names->claims);
}
