/* Groups the frames of a rig's cameras into instants, by their times or their numbers. */
#pragma once

#include "match/series.h"

#define NO_FRAME SIZE_MAX

/* One camera's frames. It borrows both. */
typedef struct {
    const char *label;
    const Series *names;
    bool has_own_numbers; /* false if the numbers only count its frames, as in a bag */
} CameraFrames;

/* Empty when zeroed. It owns both arrays. */
typedef struct {
    size_t count, cameras;
    size_t *frames; /* for each instant and camera: the frame's place in its series, or NO_FRAME */
    double *values; /* each instant's time or number, ascending */
    bool is_by_time;
} Instants;

/* `tolerance` is in seconds, or negative to derive it. Call instants_free whatever the result. */
bool instants_match(Instants *instants, const CameraFrames *cameras, size_t count, double tolerance,
                    Error *error);
void instants_free(Instants *instants);

static inline const size_t *instant_frames(const Instants *instants, size_t index)
{
    return instants->frames + index * instants->cameras;
}
