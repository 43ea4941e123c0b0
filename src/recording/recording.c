#include "recording/recording.h"

#include <math.h>
#include <stdlib.h>

#include "pose/trajectory.h"

FrameInfo *recording_add_at(Recording *recording, size_t position, Error *error)
{
    FrameInfo *frames = array_grow(recording->frames, recording->count, sizeof *frames, error);
    if (!frames)
        return NULL;
    recording->frames = frames;
    frames[recording->count] =
        (FrameInfo){.depth = image_in_file(recording->depths.items[position].path),
                    .camera.shared = &recording->calibration,
                    .position = position,
                    .position_with_gaps = position,
                    .world_from_camera = transform_identity()};
    return &frames[recording->count++];
}

FrameInfo *recording_add(Recording *recording, const Entry *depth, Error *error)
{
    series_free(&recording->names);
    if (!entries_add(&recording->depths, *depth, error))
        return NULL;
    recording->count_with_gaps = recording->depths.count;
    return recording_add_at(recording, recording->depths.count - 1, error);
}

FrameInfo *recording_add_files(Recording *recording, const char *depth, const char *color,
                               Error *error)
{
    Entry entry;
    if (!entry_make(&entry, "", depth, &recording->strings, error))
        return NULL;
    FrameInfo *frame = recording_add(recording, &entry, error);
    return frame && recording_keep_image(recording, color, &frame->color, error) ? frame : NULL;
}

bool recording_read_names(Recording *recording, Error *error)
{
    return recording->names.count || series_read(&recording->names, &recording->depths, error);
}

const Column *recording_pose_labels(const Recording *recording)
{
    const Series *names = &recording->names;
    const Column *columns[] = {series_time_column(names), series_number_column(names)};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const Column *column = columns[i];
        if (column && column->distinct == names->count && column->max < OWN_LABEL_MAX &&
            (names->count == 1 || column->step > 0.9 * OWN_LABEL_STEP))
            return column;
    }
    return NULL;
}

double recording_number_of(const Recording *recording, const FrameInfo *frame)
{
    const Column *numbers = series_number_column(&recording->names);
    return numbers && !isnan(numbers->values[frame->position]) ? numbers->values[frame->position]
                                                               : -1;
}

bool recording_keep_image(Recording *recording, const char *path, EncodedImage *image, Error *error)
{
    *image = image_in_file(path ? pool_format(&recording->strings, error, "%s", path) : NULL);
    return !path || image->name;
}

bool recording_check_path(const char *folder, const char *path, const char *named_in,
                          unsigned stated, Error *error)
{
    return !path || stated & STATED_AS_GIVEN || path_stays_in(folder, path) ||
           fail(error,
                "%s: it names %s, which lies outside its folder; if you trust it, add --as-given",
                named_in, path);
}

const char *recording_note_file(Recording *recording, const char *folder, const char *name,
                                Error *error)
{
    const Entry *entry =
        entries_add_path(&recording->side_files, folder, name, &recording->strings, error);
    return entry ? entry->path : NULL;
}

bool recording_fail_frame(Recording *recording, FrameInfo *frame, Error *error)
{
    if (error->kind != ERROR_INPUT)
        return false;
    if (!frame->problem)
        frame->problem = pool_format(&recording->strings, error, "%s", error->message);
    return frame->problem != NULL;
}

const char *recording_damage(const Recording *recording)
{
    const char *damage = recording->cut;
    for (const OpenContainer *open = recording->captures.containers; open; open = open->next)
        damage = open->container.damage ? open->container.damage : damage;
    return damage;
}

void recording_free(Recording *recording)
{
    captures_free(&recording->captures);
    videos_free(&recording->videos);
    for (int i = 0; i < SEARCH_FOLDERS_MAX; i++)
        entries_free(&recording->folders[i].entries);
    series_free(&recording->names);
    entries_free(&recording->depths);
    entries_free(&recording->side_files);
    json_decref(recording->document.value);
    json_decref(recording->document_index);
    free(recording->frames);
    pool_free(&recording->strings);
}
