#include "plan/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "guard/shared_folder.h"

static bool makes_files(const Rig *rig)
{
    return rig->settings->output.product == PRODUCT_FILE_PER_FRAME;
}

static Recording *recording_of(const Rig *rig, size_t camera)
{
    return &rig->cameras[camera].frames.source.recording;
}

static size_t count_frames(const Rig *rig, size_t instant)
{
    size_t count = 0;
    for (size_t i = 0; i < rig->camera_count; i++)
        count += instant_frames(&rig->instants, instant)[i] != NO_FRAME;
    return count;
}

/* The rig chooses the frames and names their clouds, so a camera has all frames and no folder. */
static bool open_camera(Rig *rig, const Tree *tree, size_t index, Notes *notes, Error *error)
{
    RigCamera *camera = &rig->cameras[rig->camera_count++];
    Settings all = *rig->settings;
    all.source.frames = ALL_FRAMES;
    all.output.path = makes_files(rig) ? NULL : all.output.path;
    Notes own = {0};
    if (!tree_item_settings(tree, index, &all, &camera->own, error) ||
        !source_plan_open(&camera->frames, &camera->own.settings, &own, error) ||
        !recording_read_names(recording_of(rig, index), error))
        return tree_item_blame(&tree->items[index], error);
    /* The camera's first frame carries them, as those of all cameras together may be too many. */
    notes_add_all(rig->settings->is_dry_run ? notes : &camera->frames.source.early_notes, &own);
    FOR_EACH_FRAME (frame, recording_of(rig, index))
        rig->has_color |= frame->color.name != NULL;
    return true;
}

/* Fails if a camera repeats an earlier one, or its tf leads to another world. */
static bool check_against_earlier(const Rig *rig, const Tree *tree, size_t index, Error *error)
{
    const char *world = rig->cameras[index].frames.source.poses.world,
               *label = tree->items[index].label;
    const EncodedImage *own = &recording_of(rig, index)->frames->depth;
    for (size_t i = 0; i < index; i++) {
        const char *other = rig->cameras[i].frames.source.poses.world;
        const EncodedImage *earlier = &recording_of(rig, i)->frames->depth;
        if (strcmp(own->name, earlier->name) == 0)
            return fail(error, "%s: this camera is named twice; name it once", label);
        if (world && other && strcmp(world, other) != 0 &&
            !(rig->settings->source.stated & STATED_AS_GIVEN))
            return fail(error,
                        "%s: its tf ends at '%s', and that of %s at '%s'; give --poses a file with "
                        "a pose under each camera's name, or add --as-given",
                        label, world, tree->items[i].label, other);
    }
    return true;
}

static bool match_cameras(Rig *rig, const Tree *tree, Error *error)
{
    const SourceChoices *choices = &rig->settings->source;
    CameraFrames cameras[RIG_CAMERAS_MAX];
    for (size_t i = 0; i < rig->camera_count; i++) {
        const Recording *recording = recording_of(rig, i);
        cameras[i] = (CameraFrames){tree->items[i].label, &recording->names,
                                    .has_own_numbers = !recording->captures.containers};
    }
    return instants_match(&rig->instants, cameras, rig->camera_count,
                          choices->max_time_diff_given ? choices->max_time_diff : -1, error);
}

/* The frame of the first camera that has one at this instant. */
static const FrameInfo *first_frame(const Rig *rig, size_t instant)
{
    const size_t *frames = instant_frames(&rig->instants, instant);
    size_t camera = 0;
    while (frames[camera] == NO_FRAME)
        camera++;
    return &recording_of(rig, camera)->frames[frames[camera]];
}

/* Clouds are named after depth images if all cameras name theirs alike, and else are numbered. */
static bool name_outputs(Rig *rig, Error *error)
{
    const Instants *instants = &rig->instants;
    uint64_t pattern = recording_of(rig, 0)->names.pattern;
    bool are_alike = pattern != 0;
    for (size_t i = 0; i < rig->camera_count; i++)
        are_alike &= recording_of(rig, i)->names.pattern == pattern &&
                     !recording_of(rig, i)->captures.containers;
    rig->firsts = calloc(instants->count, sizeof *rig->firsts);
    if (!rig->firsts)
        return fail_memory(error);
    const OutputChoices *output = &rig->settings->output;
    for (size_t i = 0; output->path && i < instants->count; i++) {
        Path number;
        FrameInfo *first = &rig->firsts[i];
        *first = *first_frame(rig, i);
        sprintf(number.text, "%06.0f", instants->is_by_time ? (double)i : instants->values[i]);
        first->output = output_in_folder(output, are_alike ? first->depth.name : number.text,
                                         &rig->strings, error);
        if (!first->output)
            return false;
    }
    return !output->path || shared_folder_check(output->path, rig->firsts, instants->count,
                                                &rig->settings->source.frames, error);
}

static bool count_chosen(Rig *rig, const Tree *tree, Notes *notes, Error *error)
{
    const Settings *settings = rig->settings;
    const char *name = *settings->source.roots;
    size_t chosen = 0, lacking = 0, frames = 0, first_lacking = 0;
    for (size_t i = 0; i < rig->instants.count; i++) {
        if (!selection_has(&settings->source.frames, i))
            continue;
        chosen++;
        frames += count_frames(rig, i);
        if (count_frames(rig, i) < rig->camera_count && lacking++ == 0)
            first_lacking = i;
    }
    rig->total = makes_files(rig) ? chosen : frames;
    if ((size_t)settings->source.frames.first >= rig->instants.count)
        return fail(error, "--frames starts at %ld, but there are %zu instants, counted from 0",
                    settings->source.frames.first, rig->instants.count);
    if (settings->output.is_one_instant && chosen > 1)
        return fail(error,
                    "%s: its %zu instants give a cloud each; name a folder with -o, add --merge or "
                    "--fuse, or choose one, as with --frames 0:1",
                    name, chosen);
    size_t absent = 0;
    while (lacking && instant_frames(&rig->instants, first_lacking)[absent] != NO_FRAME)
        absent++;
    if (lacking && (makes_files(rig) || settings->output.is_one_instant))
        notes_add(
            notes, NOTE_WARNING,
            "%zu of %zu instants lack a camera; the first is that of %s, where %s has no frame",
            lacking, chosen, first_frame(rig, first_lacking)->depth.name,
            tree->items[absent].label);
    notes_add(notes, NOTE_DETAIL, "%s: %zu cameras, matched by %s", name, rig->camera_count,
              rig->instants.is_by_time ? "time" : "number");
    rig->frames = makes_files(rig) ? calloc(frames + 1, sizeof *rig->frames) : NULL;
    return rig->frames || !makes_files(rig) || fail_memory(error);
}

bool rig_open(Rig *rig, const Settings *settings, const Tree *tree, Notes *notes, Error *error)
{
    *rig = (Rig){.settings = settings};
    if (tree->count < 2 || tree->count > RIG_CAMERAS_MAX)
        return fail(error,
                    "%s: --rig takes from 2 to %d cameras, and finds %zu; name the folder or bag "
                    "of each, or leave out --rig",
                    *settings->source.roots, RIG_CAMERAS_MAX, tree->count);
    rig->cameras = calloc(tree->count, sizeof *rig->cameras);
    if (!rig->cameras)
        return fail_memory(error);
    for (size_t i = 0; i < tree->count; i++)
        if (!open_camera(rig, tree, i, notes, error) || !check_against_earlier(rig, tree, i, error))
            return false;
    return match_cameras(rig, tree, error) && (!makes_files(rig) || name_outputs(rig, error)) &&
           count_chosen(rig, tree, notes, error);
}

/* The next chosen frame before the place `end`. */
static NextResult next_frame(Rig *rig, size_t end, FrameInfo *frame, Notes *notes, Error *error)
{
    for (; rig->next < end; rig->next++) {
        size_t index = rig->instants.frames[rig->next];
        if (index == NO_FRAME ||
            !selection_has(&rig->settings->source.frames, rig->next / rig->camera_count))
            continue;
        RigCamera *camera = &rig->cameras[rig->next++ % rig->camera_count];
        source_seek(&camera->frames.source, index);
        NextResult result = source_plan_next(&camera->frames, NULL, frame, notes, error);
        if (camera->is_found) {
            frame->world_from_camera = camera->world_from_camera;
            frame->lacks_pose = false;
        }
        frame->needs_color = rig->has_color || format_is_8d(rig->settings->output.style.format);
        frame->lacks_color = frame->needs_color && !frame->color.name;
        return result;
    }
    return NEXT_END;
}

/* An instant's cloud must replace no camera's input. */
static bool check_output(Rig *rig, FrameInfo *frame, Error *error)
{
    for (size_t i = 0; i < rig->camera_count; i++)
        if (!output_names_check_frame(&rig->cameras[i].frames.outputs, frame, error))
            return recording_fail_frame(recording_of(rig, i), frame, error);
    return true;
}

NextResult rig_next(Rig *rig, FrameInfo *frame, Notes *notes, Error *error)
{
    size_t end = rig->instants.count * rig->camera_count;
    if (!makes_files(rig))
        return next_frame(rig, end, frame, notes, error);
    FrameInfo *first = rig->frames + rig->frame_count;
    NextResult result = next_frame(rig, end, first, notes, error);
    if (result != NEXT_FRAME)
        return result;
    size_t instant = (rig->next - 1) / rig->camera_count, count = count_frames(rig, instant);
    for (size_t i = 1; i < count; i++)
        if (next_frame(rig, end, first + i, notes, error) != NEXT_FRAME)
            return NEXT_FAILED;
    rig->frame_count += count;
    for (size_t i = 0; i < count; i++)
        first[i].output = rig->firsts[instant].output;
    if (!check_output(rig, first, error))
        return NEXT_FAILED;
    *frame = *first;
    frame->instant = first;
    frame->instant_size = count;
    return NEXT_FRAME;
}

size_t rig_fullest_instant(const Rig *rig, size_t first, size_t end)
{
    size_t best = (first + end) / 2;
    for (size_t i = first; i < end; i++)
        best = count_frames(rig, i) > count_frames(rig, best) ? i : best;
    return best;
}

void rig_close(Rig *rig)
{
    for (size_t i = 0; i < rig->camera_count; i++)
        source_plan_close(&rig->cameras[i].frames);
    free(rig->cameras);
    instants_free(&rig->instants);
    free(rig->firsts);
    free(rig->frames);
    pool_free(&rig->strings);
    *rig = (Rig){0};
}
