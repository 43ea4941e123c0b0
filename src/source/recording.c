#include "source/recording.h"

#include <stdlib.h>

#include "camera/load.h"
#include "match/join.h"

FrameInfo *recording_add_at(Recording *recording, size_t position, Error *error)
{
    FrameInfo *frames = array_grow(recording->frames, recording->count, sizeof *frames, error);
    if (!frames)
        return NULL;
    recording->frames = frames;
    frames[recording->count] = (FrameInfo){recording->depths.items[position], position, position,
                                           .pose = transform_identity()};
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

bool recording_read_names(Recording *recording, Error *error)
{
    return recording->names.count || series_read(&recording->names, &recording->depths, error);
}

bool recording_join(Recording *recording, const Series *files, const char *source,
                    double max_time_diff, size_t field, Notes *notes, Error *error)
{
    const Entry **partners = calloc(recording->depths.count + 1, sizeof(const Entry *));
    bool ok = (partners || fail_memory(error)) && recording_read_names(recording, error) &&
              join_files(&recording->names, files, source, max_time_diff, partners, notes, error);
    for (size_t i = 0; ok && i < recording->count; i++) {
        const Entry *partner = partners[recording->frames[i].position];
        *(const char **)((char *)&recording->frames[i] + field) = partner ? partner->path : NULL;
    }
    free(partners);
    return ok;
}

const char *recording_note_file(Recording *recording, const char *folder, const char *name,
                                Error *error)
{
    Entry entry;
    return entry_make(&entry, folder, name, &recording->strings, error) &&
                   entries_add(&recording->side_files, entry, error)
               ? entry.path
               : NULL;
}

void recording_free(Recording *recording)
{
    for (int i = 0; i < SEARCH_FOLDERS_MAX; i++)
        entries_free(&recording->folders[i].entries);
    series_free(&recording->names);
    entries_free(&recording->depths);
    entries_free(&recording->side_files);
    free(recording->frames);
    pool_free(&recording->strings);
}

bool frame_calibration(const FrameInfo *frame, const Calibration *shared, Calibration *calibration,
                       Notes *notes, Error *error)
{
    if (frame->camera_file)
        return calibration_load(frame->camera_file, calibration, notes, error);
    *calibration = *shared;
    if (frame->camera.source) {
        Camera camera = {.fx = frame->camera.fx,
                         .fy = frame->camera.fy,
                         .cx = frame->camera.cx,
                         .cy = frame->camera.cy};
        calibration->depth = (Sensor){frame->camera.source, {camera}, 1};
        calibration->depth_scale = frame->camera.depth_scale;
        calibration->scale_origin = SCALE_OF_BOP;
    }
    return true;
}
