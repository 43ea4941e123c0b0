/* The depth stage: rays, metres, the choice of pixels, and the filters. */
#pragma once

#include "frame/device_frame.h"

/* Empty when zeroed. */
typedef struct {
    DeviceBuffer rays, metres, statuses;
    DeviceBuffer depth[2]; /* each filter reads one and writes the other */
} DepthStage;

/* Each enqueues its kernels and sets the frame's images that they fill. */
void depth_build_rays(DepthStage *stage, DeviceFrame *frame);
void depth_to_metres(DepthStage *stage, DeviceFrame *frame);
void depth_select(DepthStage *stage, DeviceFrame *frame);
void depth_filter(DepthStage *stage, DeviceFrame *frame);

/* True if depth_filter has anything to do. */
bool depth_is_filtered(const DeviceFrame *frame);
void depth_stage_free(DepthStage *stage);
