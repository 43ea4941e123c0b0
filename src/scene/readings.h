/* A frame as a volume takes it: depth in voxels, and colour. See cl/scene/readings.cl. */
#pragma once

#include "frame/frame.h"
#include "scene/blocks.h"

/* Empty when zeroed. One thread uses it for frame after frame. */
typedef struct {
    double voxel_size; /* in metres */
    ViewParams view;
    FrameParams grid;         /* the frame's, with the size that --stride leaves */
    const DeviceFrame *frame; /* borrowed */
    DeviceBuffer depths, readings, colors;
} Readings;

/* The widest that a pixel may be, in metres, and still give a surface at this voxel size. */
static inline double readings_pixel_width_max(double voxel_size)
{
    return TRUNCATION * voxel_size;
}

/*
 * For a prepared frame. It fills in frame->counts and finishes the queue. The
 * readings last as long as the frame does.
 */
bool readings_take(Readings *readings, Frame *frame, double voxel_size, Error *error);
/* The depth in metres beyond which this frame's pixels were too wide to take; 0 if none was. */
float readings_cut_at(const Frame *frame, double voxel_size);
/* `pose` is from the camera to the volume. */
bool readings_place(Readings *readings, const Transform *pose, Error *error);
/* Adds what a program needs to look up this frame's readings by their rays. */
void readings_describe(const DeviceFrame *frame, ProgramSpec *program);
void readings_free(Readings *readings);
