/* A frame as a volume takes it: depth in voxels, and colour. See cl/scene/readings.cl. */
#pragma once

#include "frame/frame.h"
#include "scene/blocks.h"
#include "scene/reach.h"

/* Empty when zeroed. One thread uses it for frame after frame. */
typedef struct {
    double voxel_size; /* in metres */
    ViewParams view;
    FrameParams grid; /* the frame's, with the size that --stride leaves */
    Reach reach;
    const DeviceFrame *frame; /* borrowed */
    DeviceBuffer depths, readings, colors;
} Readings;

/* Readings whose pixels were split. Empty when zeroed; it must not move while in use. */
typedef struct {
    Readings readings;
    DeviceFrame frame; /* which those borrow */
    DeviceBuffer rays;
} FineReadings;

/*
 * For a prepared frame. It fills in frame->counts and finishes the queue. The
 * readings last as long as the frame does.
 */
bool readings_take(Readings *readings, Frame *frame, double voxel_size, Error *error);
/* `pose` is from the camera to the volume. */
bool readings_place(Readings *readings, const Transform *pose, Error *error);
/* The placed readings as a volume can take them: themselves, or `fine` made from them. */
const Readings *readings_split(const Readings *readings, FineReadings *fine);
/* Adds what a program needs to look up this frame's readings by their rays. */
void readings_describe(const DeviceFrame *frame, ProgramSpec *program);
void readings_free(Readings *readings);
