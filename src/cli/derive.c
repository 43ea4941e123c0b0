#include "cli/derive.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "cli/conflicts.h"
#include "cli/messages.h"
#include "cli/operands.h"
#include "scene/tsdf.h"

static int usable_cores(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : JOBS_MAX;
    return count < JOBS_MAX ? count : JOBS_MAX;
}

static bool names_file(const char *path)
{
    return path && suffix_promises_file(path) && !path_is_folder(path);
}

static bool takes_one_cloud(const char *path)
{
    return path_is_stdio(path) || names_file(path);
}

/* True if the command asks for one cloud in a way that a folder of them cannot serve. */
static bool wants_one_cloud(const OutputChoices *output)
{
    return output_is_shown(output) || takes_one_cloud(output->path);
}

static bool names_folder(const char *path)
{
    return path && !path_is_stdio(path) && (!*path_name(path) || path_is_folder(path));
}

/* True if all that is chosen of the input is one frame, which gets a file of its own name. */
static bool gives_one_frame(const SourceChoices *source, const OutputChoices *output)
{
    const FrameSelection *frames = &source->frames;
    return source->depth ? !names_folder(output->path)
                         : source->recording && frames->end - frames->first <= frames->step &&
                               wants_one_cloud(output);
}

static Product choose_product(const Command *command)
{
    const SourceChoices *source = &command->settings.source;
    const OutputChoices *output = &command->settings.output;
    bool saves_only_poses = output->poses && !output->path && !output_is_shown(output);
    if (source->is_rig && (!saves_only_poses || command->merge || output->fusion.is_on))
        return command->merge || output->fusion.is_on || output->is_one_instant
                   ? PRODUCT_SCENE
                   : PRODUCT_FILE_PER_FRAME;
    if (command->merge || output->fusion.is_on || output->is_only_for_viewer)
        return source->roots && !wants_one_cloud(output) ? PRODUCT_SCENE_PER_RECORDING
                                                         : PRODUCT_SCENE;
    if (saves_only_poses && !source->list)
        return PRODUCT_POSES;
    return gives_one_frame(source, output) ? PRODUCT_FRAME : PRODUCT_FILE_PER_FRAME;
}

static bool resolve_output(Command *command, Error *error)
{
    Settings *settings = &command->settings;
    const SourceChoices *source = &settings->source;
    OutputChoices *output = &settings->output;
    bool batch =
        output->product == PRODUCT_FILE_PER_FRAME || output->product == PRODUCT_SCENE_PER_RECORDING;
    bool terminal = isatty(STDOUT_FILENO);
    bool by_default = !batch && !output->path && !output_is_shown(output) &&
                      !settings->is_dry_run && output->product != PRODUCT_POSES;
    if (by_default)
        output->path = "-";
    const char *conflict = conflicts_find(command);
    if (conflict)
        return fail_usage(error, "%s", conflict);
    if (!suffix_check_is_plain(output->poses, error))
        return false;
    output->style.is_fused = output->fusion.is_on || command->saved; /* it may be a mesh */
    output->style.is_textured = output->fusion.texture_side > 0;
    output->style.labels = source->labels != NULL;
    output->style.organized = settings->processing.organized;
    if (!style_for_path(&output->style, batch && !names_file(output->path) ? NULL : output->path,
                        &output->path_style, error))
        return false;
    if (terminal && ((path_is_stdio(output->path) && !output->path_style.ascii) ||
                     path_is_stdio(output->preview)))
        return fail_usage(error, "standard output: binary data would garble this terminal; use -o "
                                 "cloud.ply, --view or a pipe");
    if (terminal && by_default)
        return fail_usage(error, "no output is named; use -o cloud.ply, or -o - for this terminal");
    if (batch && names_file(output->path))
        return fail_usage(
            error, "%s: a recording gives many files; name a folder, or add --fuse or --merge",
            output->path);
    conflicts_warn(command);
    return true;
}

/* Other options show what a run with them would use, and those on outputs do nothing. */
static bool resolve_info(Command *command, Error *error)
{
    const SourceChoices *source = &command->settings.source;
    command->action = ACTION_INFO;
    if (command->saved)
        return true;
    if (source->roots)
        return fail_usage(
            error, "--info describes one recording; to see what several would give, use --dry-run");
    if (source->depth && !path_exists(source->depth) && !path_is_stdio(source->depth))
        return fail(error, "%s: no such file or folder; check the path", source->depth);
    return source->recording ||
           fail_usage(error,
                      "--info describes a recording or a PLY; name a folder, or a bag, MCAP, db3, "
                      "MKV or .sens file");
}

static void tell_of_wait(const char *cause)
{
    log_line("warning: nothing is converted until the list ends, as %s", cause);
}

/* A recording that is given one .glb, .obj or .stl file is meant to become one mesh. */
static bool implies_fusion(const Command *command)
{
    const OutputChoices *output = &command->settings.output;
    const CloudFormat *format = names_file(output->path) ? format_of_path(output->path) : NULL;
    return format && format->is_for_meshes && !command->merge && !output->style.mesh &&
           (!output->style.format || output->style.format == format) &&
           source_may_have_many(&command->settings.source);
}

/* Frames that are only to be viewed are merged for that, by their poses if they have any. */
static bool implies_merge_for_viewer(const Command *command)
{
    const Settings *settings = &command->settings;
    const OutputChoices *output = &settings->output;
    return output->view && !command->merge && !output->fusion.is_on && !output->path &&
           !output->preview && !output->poses && !settings->source.roots &&
           !gives_one_frame(&settings->source, output);
}

/* Images that are named for one cloud, and not for a merge, must be one frame's. */
static bool settle_images(Command *command, Error *error)
{
    const Settings *settings = &command->settings;
    const OutputChoices *output = &settings->output;
    bool wants_one_frame = output->path ? takes_one_cloud(output->path)
                                        : !output->view && !output->poses && !settings->is_dry_run;
    if (!settings->source.images || !wants_one_frame || command->merge || output->fusion.is_on ||
        command->info || settings->source.color_video)
        return true;
    return operands_reduce_to_frame(command, error) || implies_fusion(command);
}

/* A fused GLB is made to be shown, so it is simplified and textured unasked. */
static void derive_model(Command *command)
{
    OutputChoices *output = &command->settings.output;
    const CloudFormat *format = output->style.format;
    if (!format && names_file(output->path))
        format = format_of_path(output->path);
    output->fusion.is_for_showing = output->fusion.is_on && format == &glb_format;
    if (output->fusion.is_for_showing && !command->texture_given)
        output->fusion.texture_side = TEXTURE_SIDE_DEFAULT;
}

static const char *with_dash_for_stdout(const char *path)
{
    return path && strcmp(path, "/dev/stdout") == 0 ? "-" : path;
}

static void derive_output(Command *command)
{
    Settings *settings = &command->settings;
    OutputChoices *output = &settings->output;
    output->fusion.is_on |= implies_fusion(command);
    output->picture.is_fused = output->fusion.is_on;
    if (output->fusion.is_on && !(output->voxel > 0))
        output->voxel = VOXEL_SIZE_DEFAULT;
    output->is_only_for_viewer = implies_merge_for_viewer(command);
    output->path = with_dash_for_stdout(output->path);
    output->poses = with_dash_for_stdout(output->poses);
    output->is_one_instant = settings->source.is_rig && !command->merge && !output->fusion.is_on &&
                             wants_one_cloud(output);
    output->product = choose_product(command);
    output->tells_bounds = command->verbose;
    memcpy(output->uncolored, settings->processing.uncolored, sizeof output->uncolored);
}

static void derive_source(Command *command)
{
    Settings *settings = &command->settings;
    const OutputChoices *output = &settings->output;
    SourceChoices *source = &settings->source;
    source->wants_poses = output_makes_scenes(output) || output->product == PRODUCT_POSES ||
                          source->poses.path || source->poses.tf_frame || source->is_rig;
    source->poses.spares_lone_frame = output->fusion.is_on;
    source->poses.are_optional = output->is_only_for_viewer;
    source->containers.threads = settings->jobs;
    source->containers.depth_topic = *source->depth_topics.names;
    source->containers.color_topic = *source->color_topics.names;
    source->saves_poses = output->poses && !source->is_rig;
    /* All frames must be known to decide whether an existing scene is complete. */
    source->reads_all_first = output_makes_scenes(output) && settings->skip_existing;
    source->tell_of_wait = command->quiet ? NULL : tell_of_wait;
    bool keeps_all = settings->processing.mask_min == 0;
    bool has_threshold = settings->load.mask_min_given && !keeps_all;
    source->needs_masks = has_threshold || settings->load.mask_ids.count;
    source->wants_confidence =
        (output->fusion.is_on && !keeps_all) || (has_threshold && !source->mask);
    /* With --dump-stages the overwrite guard remembers every input name; see source_plan_next. */
    source->keeps_strings = settings->dump_folder != NULL;
}

static void derive_processing(Settings *settings)
{
    const OutputChoices *output = &settings->output;
    Processing *processing = &settings->processing;
    /* Fusion bounds its volume instead, as rays from outside the box clear ghosts within. */
    processing->crops = output->has_crop && !output->fusion.is_on;

    processing->averages_color = output->voxel > 0;
    processing->dumps = settings->dump_folder != NULL;
    /* A fused mesh gets its faces and normals from the volume. */
    processing->mesh = !output->fusion.is_on && output->style.mesh;
    processing->normals =
        !output->fusion.is_on && (output->style.normals || output_is_shown(output));
}

static void derive_tracking(Settings *settings)
{
    SourceChoices *source = &settings->source;
    source->finds_cameras = source->is_rig;
    settings->tracks = !source->is_rig;
    if (source->is_rig)
        return;
    source->wants_poses = source->poses.path || source->poses.tf_frame;
    settings->processing.averages_color = true;
    settings->processing.drops_movers = output_makes_scenes(&settings->output);
    /* A list's frames may have to wait in a spool for the second pass. */
    source->keeps_strings |= source->list && output_makes_scenes(&settings->output);
}

bool command_track_instead(Command *command)
{
    Command tracking = *command;
    const OutputChoices *output = &command->settings.output;
    derive_tracking(&tracking.settings);
    if (!output_makes_scenes(output) || output->is_only_for_viewer ||
        tracking.settings.source.wants_poses || conflicts_find(&tracking))
        return false;
    *command = tracking;
    notes_add(&command->notes, NOTE_DETAIL, "no poses found, so the frames are tracked");
    return true;
}

void command_refine_by_default(Command *command)
{
    Command refining = *command;
    Settings *settings = &refining.settings;
    settings->tracks = settings->tracks_unasked = settings->processing.averages_color = true;
    if (settings->output.product == PRODUCT_SCENE && !settings->output.is_only_for_viewer &&
        !command->settings.tracks && !command->as_given && !conflicts_find(&refining))
        *command = refining;
}

static void derive_saved(Command *command)
{
    OutputChoices *output = &command->settings.output;
    output->path = with_dash_for_stdout(output->path);
    output->product = command->saved_count > 1 ? PRODUCT_SCENE : PRODUCT_FRAME;
    output->tells_bounds = command->verbose;
    output->declines_texture =
        command->info || (command->texture_given && !output->fusion.texture_side);
}

/* Fills in what the options imply for each step. */
static void derive_settings(Command *command)
{
    Settings *settings = &command->settings;
    settings->jobs_given = settings->jobs > 0;
    settings->jobs = settings->jobs_given ? settings->jobs : usable_cores();
    settings->place.keeps_origin = command->as_given;
    if (command->saved) {
        derive_saved(command);
        return;
    }
    derive_output(command);
    derive_model(command);
    derive_source(command);
    derive_processing(settings);
    if (settings->tracks)
        derive_tracking(settings);
    else if (settings->source
                 .list) /* it has no poses of its own, and a pipe cannot be opened twice */
        command_track_instead(command);
}

bool command_derive(Command *command, Error *error)
{
    if (!settle_images(command, error))
        return false;
    derive_settings(command);
    return (command->info ? resolve_info : resolve_output)(command, error);
}
