#include "source/source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

/* ROW(list) stands for `list_source` in list_source.c. The first that accepts is used. */
#define SOURCE_KINDS(ROW) ROW(list) ROW(one_frame) ROW(images) ROW(container) ROW(folder)

#define DECLARE(name) extern const SourceKind name##_source;
#define ADDRESS(name) &name##_source,
SOURCE_KINDS(DECLARE)
static const SourceKind *const kinds[] = {SOURCE_KINDS(ADDRESS) NULL};

static const SourceKind *kind_for(const SourceChoices *choices)
{
    const SourceKind *const *kind = kinds;
    while (*kind && !(*kind)->accepts(choices))
        kind++;
    return *kind;
}

bool source_is_recording(const char *path)
{
    return !path_is_stdio(path) && kind_for(&(SourceChoices){.recording = path});
}

/* A stream's names are read one at a time, so their labels must rise to be sure to differ. */
static bool check_label_rises(Source *source, const FrameInfo *frame, Error *error)
{
    if (frame->pose_label <= source->last_pose_label)
        return fail_fatally(
            error,
            "%s: its name gives no later time or number than the last frame's, to save its "
            "pose under; give --list a file, not a pipe",
            frame->depth.name);
    source->last_pose_label = frame->pose_label;
    return true;
}

static bool label_frames(Source *source, Error *error)
{
    Recording *recording = &source->recording;
    if (!recording_read_names(recording, error))
        return false;
    const Column *labels = recording_pose_labels(recording);
    size_t earlier = source->passed ? source->passed - 1 : 0; /* a stream holds only its newest */
    FOR_EACH_FRAME (frame, recording)
        frame->pose_label = trajectory_own_label(labels ? labels->values[frame->position]
                                                        : (double)(earlier + frame->position));
    return !source_is_stream(source) || check_label_rises(source, recording->frames, error);
}

bool source_match(Source *source, Notes *notes, Error *error)
{
    double max_time_diff = source->choices->max_time_diff;
    Recording *recording = &source->recording;
    if (recording->count == 0)
        return true;
    return side_images_match(&source->masks, recording, max_time_diff, notes, error) &&
           side_images_match(&source->labels, recording, max_time_diff, notes, error) &&
           poses_match(&source->poses, recording, max_time_diff, notes, error) &&
           (!source->choices->saves_poses || label_frames(source, error));
}

/* NULL if frames can be given as they come. */
static const char *reason_to_read_all(const Source *source)
{
    if (source->choices->reads_all_first)
        return "--skip-existing compares a merge with all of its frames";
    return poses_need_every_frame(&source->poses)
               ? "these --poses are matched with all frames at once; poses with times, or a file "
                 "for each frame, are not"
               : NULL;
}

static bool read_frames_ahead(Source *source, Error *error)
{
    Recording *recording = &source->recording;
    const char *reason = reason_to_read_all(source);
    if (recording->may_wait && !reason)
        return true;
    if (recording->may_wait && source->choices->tell_of_wait)
        source->choices->tell_of_wait(reason);
    bool ok = true;
    while (ok && recording->has_more)
        ok = source->kind->read_frame(recording, source->choices, NULL, error);
    return ok;
}

static size_t count_chosen(const Source *source)
{
    size_t count = 0;
    for (size_t i = 0; i < source->recording.count; i++)
        count += selection_has(&source->choices->frames, i);
    return count;
}

static bool open_poses(Source *source, Notes *notes, Error *error)
{
    const SourceChoices *choices = source->choices;
    Recording *recording = &source->recording;
    if (!poses_open(&source->poses, &choices->poses, source->kind->find_poses, recording, notes,
                    error))
        return false;
    if (!source->poses.source && choices->poses.are_optional)
        notes_add(notes, NOTE_INFO,
                  "no poses found, so the frames are shown as from one place; "
                  "if the camera moved, add --track%s",
                  choices->images ? ", or name the folder that holds its poses" : "");
    if (source->poses.source || choices->poses.only_looks || choices->poses.are_optional ||
        choices->finds_cameras ||
        (choices->poses.spares_lone_frame && !recording->has_more && count_chosen(source) == 1))
        return true;
    const char *name = recording->folder_count ? recording->folders->path : choices->recording;
    if (choices->is_rig)
        return fail(
            error,
            "%s: no poses found for the camera '%s', and --rig needs them; save its 4x4 "
            "matrix beside its frames as %s%spose.txt, or give --poses the name that such "
            "a file has, or one file with a key for each camera, or add --track to find them",
            name, choices->poses.camera_name,
            choices->folder_cameras ? choices->poses.camera_name : "",
            choices->folder_cameras ? "_" : "");
    error_set(error, ERROR_INPUT,
              "%s: no poses found, and %s them; add --track to find them from the frames, or "
              "give --poses a trajectory%s",
              name ? name : "the frames",
              choices->saves_poses ? "--save-poses needs" : "--merge and --fuse need",
              choices->images ? ", or name the folder that holds its own" : "");
    error->lacks_poses = true;
    return false;
}

static bool check_container_options(const Source *source, Notes *notes, Error *error)
{
    const SourceChoices *choices = source->choices;
    bool has_topics = choices->containers.depth_topic || choices->containers.color_topic;
    if (source->kind == &container_source || choices->is_in_tree ||
        (!has_topics && !choices->poses.tf_frame))
        return true;
    if (!choices->list || choices->poses.tf_frame)
        return fail_usage(error, "--depth-topic, --color-topic and --tf-frame choose within a bag "
                                 "or another container; name one, or leave them out");
    notes_add(notes, NOTE_WARNING, "a list names its images, so the topic options do nothing");
    return true;
}

/* In a tree these paths are relative to each recording. One message says so, not one per frame. */
static bool check_side_paths(const SourceChoices *choices, Error *error)
{
    const char *paths[] = {choices->mask, choices->labels};
    for (size_t i = 0; choices->is_in_tree && i < COUNT_OF(paths); i++)
        if (paths[i] && !path_exists(paths[i]))
            return fail(error,
                        "%s: no such file or folder; --recursive looks in each recording, unless "
                        "the path starts with /",
                        paths[i]);
    return true;
}

bool source_open(Source *source, const SourceChoices *choices, Notes *notes, Error *error)
{
    *source = (Source){.choices = choices,
                       .kind = kind_for(choices),
                       .masks = {.path = choices->mask,
                                 .noun = "mask",
                                 .role = NAMED_MASK,
                                 .member = offsetof(FrameInfo, mask)},
                       .labels = {.path = choices->labels,
                                  .noun = "label image",
                                  .role = NAMED_LABELS,
                                  .member = offsetof(FrameInfo, labels)},
                       .last_pose_label = -INFINITY};
    Recording *recording = &source->recording;
    if (!source->kind)
        return fail(error,
                    "%s: it is no longer there, or is a link that leads nowhere; check the path",
                    choices->recording);
    if (!check_container_options(source, notes, error) ||
        !source->kind->open(recording, choices, notes, error) ||
        (choices->wants_poses && !open_poses(source, notes, error)) ||
        !check_side_paths(choices, error) || !read_frames_ahead(source, error) ||
        !side_images_open(&source->masks, &recording->strings, error) ||
        !side_images_open(&source->labels, &recording->strings, error) ||
        !source_match(source, notes, error))
        return false;
    /* Any other doubt about the poses waits for their check against the depth. */
    const Poses *poses = &source->poses;
    if (poses->doubt.parts && (source_is_stream(source) || choices->stated & STATED_AS_GIVEN))
        notes_doubt(notes, 0, "%s: %s", poses->source, poses->doubt.text);
    if (!notes_settle(notes, choices->stated, error))
        return false;
    source->total = count_chosen(source);
    if (source_is_stream(source)) {
        source->lasting_strings = recording->strings;
        recording->strings = (StringPool){0};
    }
    return true;
}

/* Puts the stream's next frame, if there is one, in the place of the last. */
static bool read_from_stream(Source *source, const atomic_bool *stop, Error *error)
{
    Recording *recording = &source->recording;
    recording->count = recording->depths.count = 0;
    if (source->frames_in_pool == SOURCE_FRAMES_KEPT && !source->choices->keeps_strings) {
        captures_close_unused(&recording->captures);
        pool_free(&source->older_strings);
        source->older_strings = recording->strings;
        recording->strings = (StringPool){0};
        source->frames_in_pool = 0;
    }
    return source->kind->read_frame(recording, source->choices, stop, error);
}

NextResult source_next(Source *source, const atomic_bool *stop, FrameInfo **frame, Error *error)
{
    const FrameSelection *selection = &source->choices->frames;
    while ((long)source->passed < selection->end) {
        bool is_stream = source_is_stream(source);
        if (is_stream && !read_from_stream(source, stop, error))
            return NEXT_FAILED;
        size_t at = is_stream ? 0 : source->passed;
        if (at >= source->recording.count)
            break;
        if (selection_has(selection, source->passed++)) {
            source->frames_in_pool++;
            *frame = &source->recording.frames[at];
            return NEXT_FRAME;
        }
    }
    return NEXT_END;
}

/* --mask-id and --mask-min need a mask from an option, a list or the app. */
static bool check_has_mask(const SourceChoices *choices, const FrameInfo *frame, Error *error)
{
    if (!choices->needs_masks || frame->mask.name || frame->confidence.name)
        return true;
    error_set(error, choices->list || choices->is_in_tree ? ERROR_INPUT : ERROR_USAGE,
              "%s: it has no mask or confidence map, and --mask-id or --mask-min needs --mask%s",
              file_label(frame->depth.name), choices->list ? " or a fourth column" : "");
    return false;
}

static bool complete(Source *source, FrameInfo *frame, Notes *notes, Error *error)
{
    const SourceChoices *choices = source->choices;
    if (!choices->recording && !homes_complete(&source->homes, frame, choices, notes, error))
        return false;
    frame->camera.focal = source_focal(source);
    return side_images_complete(&source->masks, source_is_stream(source), frame, error) &&
           side_images_complete(&source->labels, source_is_stream(source), frame, error) &&
           check_has_mask(choices, frame, error) &&
           (!source->poses.source || poses_complete(&source->poses, frame, error));
}

bool source_complete(Source *source, FrameInfo *frame, Notes *notes, Error *error)
{
    videos_expect(&source->recording.videos, &frame->color);
    notes_add_all(notes, &source->early_notes);
    source->early_notes.count = 0;
    return complete(source, frame, notes, error);
}

bool source_peek(Source *source, size_t index, FrameInfo *frame)
{
    *frame = source->recording.frames[index];
    bool ok = !frame->problem && complete(source, frame, &source->early_notes, &(Error){0});
    frame->color = frame->labels = (EncodedImage){0};
    return ok && !frame_is_read_once(frame);
}

bool source_obey(Source *source, PoseRuling ruling, Error *error)
{
    return !poses_obey(&source->poses, ruling) ||
           poses_match(&source->poses, &source->recording, source->choices->max_time_diff,
                       &(Notes){0}, error);
}

void source_seek(Source *source, size_t index)
{
    source->passed = index;
}

void source_close(Source *source)
{
    if (source->kind && source->kind->close)
        source->kind->close(&source->recording);
    free(source->recording.reader);
    pool_free(&source->lasting_strings);
    pool_free(&source->older_strings);
    homes_free(&source->homes);
    partners_free(&source->masks.partners);
    partners_free(&source->labels.partners);
    poses_free(&source->poses);
    recording_free(&source->recording);
}
