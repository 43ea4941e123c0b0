#include "recording/recording.h"

#include <stdlib.h>

Frame *recording_add(Recording *recording, const Entry *depth, size_t position, Error *error)
{
    Frame *frames = array_grow(recording->frames, recording->count, sizeof *frames, error);
    if (!frames)
        return NULL;
    recording->frames = frames;
    frames[recording->count] = (Frame){.depth = *depth, .position = position};
    if (position >= recording->depth_count)
        recording->depth_count = position + 1;
    return &frames[recording->count++];
}

void recording_free(Recording *recording)
{
    for (int i = 0; i < PLACES_MAX; i++)
        entries_free(&recording->places[i].entries);
    free(recording->frames);
    pool_free(&recording->strings);
}

bool frame_calibration(const Frame *frame, const Calibration *shared, Calibration *calibration,
                       Error *error)
{
    if (frame->camera_file)
        return calibration_load(frame->camera_file, calibration, error);
    *calibration = *shared;
    if (frame->camera.source) {
        Camera camera = {.fx = frame->camera.fx,
                         .fy = frame->camera.fy,
                         .cx = frame->camera.cx,
                         .cy = frame->camera.cy};
        calibration->depth = (Sensor){frame->camera.source, {camera}, 1};
        calibration->depth_scale = frame->camera.depth_scale;
    }
    return true;
}
