/* What the files behind convert_frame share. */
#pragma once

#include "frame/convert.h"

/* One frame on its way through the device. */
typedef struct {
    DeviceQueue *queue;
    const Conversion *conversion;
    FrameParams frame;
    size_t pixels;
    Grid grid;                               /* a work-item a pixel */
    cl_mem raw_depth, raw_color, mask, rays; /* NULL where the frame has none */
    Cloud *cloud;
    PixelCounts *counts;
} Pass;

/* The images of the staged pipeline. */
typedef struct {
    cl_mem metres; /* every reading */
    cl_mem depth;  /* those that were kept, filtered */
    BufferId depth_id;
    cl_mem statuses, xyzw;
    cl_mem red, green, blue;
    cl_mem geometry, rgba, normals;
    cl_uint offset; /* of this frame in geometry and rgba */
} Stages;

/* params.c: the host's doubles as kernel arguments. */
FrameParams frame_params(const Conversion *conversion);
LensParams lens_params(const Lens *lens);
ColorParams color_params(const Conversion *conversion);
TableParams table_params(const ColorCube *cube);
float jump_of(const Camera *camera, double footprints);

/* staged.c, staged_color.c, dump.c */
Stages run_stages(const Pass *pass);
void make_color_planes(const Pass *pass, Stages *stages);
/* Failures of the device stay in the lane; this reports those of the files. */
bool dump_stages(const Pass *pass, const Stages *stages, Error *error);

/* pack.c: each fills in pass->cloud and pass->tally. */
void pack_fused(const Pass *pass);
void pack_staged(const Pass *pass, const Stages *stages);
