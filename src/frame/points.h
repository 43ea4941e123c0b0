/* The points stage: from depth, and colour if there is any, to points and normals. */
#pragma once

#include "frame/device_frame.h"

/* Empty when zeroed. */
typedef struct {
    DeviceBuffer xyzw, points_8d, geometry, rgba, row_fits, normals;
} PointStage;

/* Each enqueues its kernels and sets the frame's images that they fill. */
void points_from_depth(PointStage *stage, DeviceFrame *frame);
void points_with_color(PointStage *stage, DeviceFrame *frame);
void points_split(PointStage *stage, DeviceFrame *frame);
void points_fit_normals(PointStage *stage, DeviceFrame *frame);

void point_stage_free(PointStage *stage);
