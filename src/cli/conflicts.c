#include "cli/conflicts.h"

#include "text/words.h"

const char *conflicts_find(const Command *command)
{
    const Settings *settings = &command->settings;
    const SourceChoices *source = &settings->source;
    const OutputChoices *output = &settings->output;
    const Processing *processing = &settings->processing;
    const FusionChoices *fusion = &output->fusion;
    bool batch = output->product == PRODUCT_FILE_PER_FRAME, to_stdout = path_is_stdio(output->path);
    bool preview_to_stdout = path_is_stdio(output->preview);
    bool has_masks = source->mask || source->list;
    bool states_pose_kind =
        source->poses.direction || source->poses.axes > POSE_AXES_CAMERA || source->poses.has_mount;
    const struct {
        bool broken;
        const char *rule;
    } rules[] = {
        {path_is_stdio(source->depth) + path_is_stdio(source->color) + path_is_stdio(source->list) +
                 path_is_stdio(source->mask) + path_is_stdio(source->labels) +
                 path_is_stdio(source->poses.path) + path_is_stdio(command->lut) +
                 path_is_stdio(command->extrinsics) + path_is_stdio(command->transform) +
                 path_is_stdio(command->mount) >
             1,
         "only one input can be standard input; name a file for the other"},
        {path_is_stdio(source->mask) && !source->depth, "--mask - serves one frame; name a file"},
        {path_is_stdio(source->labels) && !source->depth,
         "--labels - serves one frame; name a file"},
        {source->labels && fusion->is_on,
         "--fuse averages surfaces and keeps no labels; use --merge and --voxel, and write a PLY"},
        {output->sample && (output->style.mesh || fusion->is_on || processing->organized),
         "--sample keeps loose points, which make no mesh or grid; use --merge in place of --fuse, "
         "and leave out --mesh and --organized"},
        {command->saved_count > 1 && !command->merge &&
             (output->path || output->preview || !output->view),
         "several saved files give one output only with --merge; add that, or convert one at a "
         "time"},
        {command->saved && output->max_faces && (output->voxel > 0 || output->sample),
         "--voxel and --sample give points, so --faces has nothing to simplify; choose one"},
        {command->seed_given && !output->sample, "--seed needs --sample"},
        {output->product == PRODUCT_POSES && (settings->place.has_transform || output->has_crop ||
                                              source->labels || output->sample),
         "--transform, --crop, --labels and --sample change clouds, not poses; add -o, or leave "
         "them out"},
        {processing->min_depth > processing->max_depth,
         "--min-depth is above --max-depth; swap them"},
        {settings->load.mask_ids.count && !has_masks, "--mask-id needs --mask"},
        {settings->load.mask_ids.count && settings->load.mask_min_given,
         "--mask-id and --mask-min each say what the mask keeps; choose one"},
        {output->preview && *path_suffix(output->preview) &&
             !words_match_suffix(output->preview, "png"),
         "--preview writes a PNG; name a .png file"},
        {command->preview_adjusted && !output->preview,
         "--preview-angle, --preview-size and --preview-background need --preview"},
        {output->style.mesh && output->voxel > 0 && !fusion->is_on,
         "--voxel dissolves the grid that --mesh follows; choose one, or use --fuse"},
        {!fusion->is_on && (fusion->min_views || fusion->min_triangles >= 0),
         "--min-views and --min-triangles need --fuse"},
        {output->max_faces && !output->style.mesh && !fusion->is_on && !command->saved,
         "--faces simplifies a mesh; add --fuse or --mesh"},
        {fusion->texture_side && !fusion->is_on && !command->saved,
         "--texture paints a fused mesh; add --fuse"},
        {fusion->texture_side && fusion->texture_side < TEXTURE_SIDE_MIN,
         "--texture takes at least 64 pixels, or 0 for no texture"},
        {processing->organized && fusion->is_on,
         "--organized keeps one frame's grid; leave out --fuse"},
        {processing->organized &&
             (output->style.mesh || output->voxel > 0 || output_makes_scenes(output)),
         "--organized keeps one frame's grid; leave out --mesh, --voxel and --merge"},
        {source->is_rig && processing->organized,
         "--organized keeps one frame's grid; leave out --rig"},
        {!source->is_rig && (source->depth_topics.count > 1 || source->color_topics.count > 1),
         "several --depth-topic or --color-topic are the cameras of a rig; add --rig, or give one "
         "of each"},
        {source->is_rig && source->color_topics.count &&
             source->color_topics.count != source->depth_topics.count &&
             (source->color_topics.count > 1 || !words_match(*source->color_topics.names, "none")),
         "--rig pairs each --color-topic with a --depth-topic; give one of each for every camera"},
        {source->poses.tf_frame && source->poses.path,
         "--tf-frame chooses among a bag's own poses; leave it out, or --poses"},
        {source->roots && ((output->poses && !source->finds_cameras) || settings->dump_folder),
         "--save-poses and --dump-stages serve one recording; leave them out, or name one without "
         "--recursive or --rig; with --rig --track, --save-poses writes the cameras' poses"},
        {source->roots && path_is_stdio(source->poses.path),
         "--poses is looked for in each of several recordings; name a file"},
        {source->roots && output_is_shown(output) && output->path && !to_stdout &&
             !*path_suffix(output->path),
         "--view and --preview show one cloud, and several recordings give many; name one file "
         "for all, such as all.ply, or leave them out"},
        {output->product == PRODUCT_SCENE_PER_RECORDING && !output->path &&
             !command->settings.is_dry_run,
         "several recordings give a file each; name a folder with -o, or one file for all"},
        {settings->tracks && source->frames.shard_count > 1 &&
             (!source->roots || output->product == PRODUCT_SCENE),
         "--track solves all poses together; leave out --shard, or use --track --save-poses "
         "once and give the shards --poses"},
        {settings->tracks && !source->wants_poses && states_pose_kind,
         "--pose-direction, --pose-axes and --mount describe given poses, and --track reads none "
         "without --poses"},
        {states_pose_kind && !source->wants_poses,
         "--pose-direction, --pose-axes and --mount need --merge, --fuse or --poses"},
        {output->poses && !settings->tracks && !source->wants_poses,
         "these frames use no poses, so there are none to save; add --track, --merge or --poses"},
        {output->product == PRODUCT_POSES && settings->dump_folder,
         "--dump-stages shows how clouds are made; add -o, or leave it out"},
        {batch && path_is_stdio(source->depth),
         "standard input has no name to give its cloud in a folder; name a file with -o"},
        {batch && source->roots && output_is_shown(output),
         "--view and --preview show one cloud; name one recording, or add --fuse or --merge"},
        {batch && !source->depth && output_is_shown(output),
         "--view and --preview show one cloud; add --fuse or "
         "--merge, or choose one frame, as with --frames 0:1"},
        {batch && to_stdout, "a recording gives many files; name a folder with -o, or add --merge"},
        {batch && !source->list && !output->path && !command->settings.is_dry_run,
         "a recording gives many files; name a folder with -o, or add --merge"},
        {settings->prints_json + to_stdout + preview_to_stdout > 1 && !command->settings.is_dry_run,
         "--json, the cloud and the preview cannot share standard output; name a file with -o"},
        {path_is_stdio(output->poses) && (settings->prints_json || to_stdout || preview_to_stdout),
         "the poses cannot share standard output; give --save-poses a file"},
        {settings->prints_json && command->settings.is_dry_run,
         "--dry-run prints a list, not JSON; choose one"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].broken)
            return rules[i].rule;
    return NULL;
}

const char *conflicts_find_in_encoding(const Command *command)
{
    const CameraChoices *cameras = &command->settings.load.cameras;
    bool has_planes = cameras->planes.far > 0, has_scale = cameras->depth_scale > 0;
    if (has_planes && has_scale)
        return "the numbers of --depth-encoding give the depth in metres; leave out --depth-scale";
    if (encoding_is_packed(command->encoding) && command->encoding != ENCODING_RGB24 &&
        !has_planes && !has_scale)
        return "this --depth-encoding has no usual range; add :MIN,MAX to it, the metres of black "
               "and white, or give --depth-scale (1000 for millimetres)";
    if (command->encoding == ENCODING_OPENGL && command->settings.processing.radial_depth)
        return "an OpenGL depth buffer is measured along z; leave out --radial-depth";
    return NULL;
}

void conflicts_warn(Command *command)
{
    const SourceChoices *source = &command->settings.source;
    const OutputChoices *output = &command->settings.output;
    if (command->settings.place.axes == AXES_ROS && source->wants_poses &&
        output->product != PRODUCT_POSES)
        notes_add(&command->notes, NOTE_WARNING,
                  "--axes ros turns the poses' world as it would a camera; if that world has z up "
                  "already, leave it out");
}
