/* Load: decodes a frame's images, checks them against each other, and resolves its cameras. */
#pragma once

#include "frame/encoding_check.h"
#include "frame/frame.h"
#include "frame/processing.h"
#include "image/ids.h"

typedef struct {
    CameraChoices cameras;
    bool mirror;
    Ids mask_ids;        /* none: Processing's `mask_min` decides */
    bool mask_min_given; /* for a frame without a mask, it is then the lowest confidence to keep */
} LoadChoices;

/* Reads what frame->info names. It does not use the device. */
bool frame_load(Frame *frame, const LoadChoices *choices, const Processing *processing,
                Error *error);

/* True if the depth image's name implies --radial-depth. */
bool load_is_named_radial(const FrameInfo *info, const CameraChoices *choices);

/* frame_load's first two steps: decode the depth and colour images, and find their cameras. */
bool frame_load_images(Frame *frame, const LoadChoices *choices, Error *error);
bool frame_resolve_cameras(Frame *frame, const CameraChoices *choices, Error *error);
/* Adds a doubt if the values look like a simulator's encoding other than the one in use. */
EncodingVerdict frame_check_encoding(Frame *frame, const CameraChoices *choices);
/* frame_load's last step. If it sets `is_unit_open`, call it again once the unit is known. */
bool frame_judge_depth(Frame *frame, const LoadChoices *choices, const Processing *processing,
                       Error *error);
