/* Small copies of frames from a whole recording, to find false surface. See witnesses.cl. */
#pragma once

#include "scene/readings.h"

/* When there are so many, every other one is forgotten. */
enum { WITNESSES_MAX = 64 };

/* Empty when zeroed. It is a part of a Volume, and under that one's fence. */
typedef struct {
    size_t frames;                 /* that were offered */
    size_t numbers[WITNESSES_MAX]; /* of the frame in each place; places are reused */
    ViewParams views[WITNESSES_MAX];
    cl_uint count;
    unsigned halvings; /* one frame in 2^halvings is kept */
    DeviceBuffer cells, uploaded_views;
} Witnesses;

/* Keeps a copy of the placed readings, if it is their turn. Failures stay in the frame's queue. */
void witnesses_offer(Witnesses *witnesses, const Readings *readings);
/* Takes the views from each of these vertices that they contradict. */
void witnesses_judge(Witnesses *witnesses, DeviceQueue *queue, DeviceBuffer *vertices, size_t count,
                     double voxel_size);
void witnesses_free(Witnesses *witnesses);
