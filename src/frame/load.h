/* Load: decodes a frame's images, checks them against each other, and resolves its cameras. */
#pragma once

#include "frame/frame.h"
#include "image/ids.h"

typedef struct {
    CameraChoices cameras;
    bool mirror;
    Ids mask_ids; /* none: `mask_min` decides */
} LoadChoices;

/* Reads what frame->info names. It does not use the device. `mask_min` is as in Processing. */
bool frame_load(Frame *frame, const LoadChoices *choices, int mask_min, Error *error);
