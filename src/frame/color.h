/* The colour stage: from the colour image to three float planes on the depth image's grid. */
#pragma once

#include "frame/device_frame.h"

/* Empty when zeroed. */
typedef struct {
    DeviceBuffer interleaved, red, green, blue;
    DeviceBuffer padded, texture; /* the colour image as RGBA, for a texture unit */
    DeviceBuffer occluders;       /* the nearest depth that the colour camera sees */
    DeviceBuffer table, table_texture;
} ColorStage;

/* Each enqueues its kernels. The first sets the frame's planes, after --lut and --rgb-norm. */
void color_develop(ColorStage *stage, DeviceFrame *frame);
void color_paint_uncolored(const DeviceFrame *frame);

void color_stage_free(ColorStage *stage);
