/* The way of one frame through a pass: load, prepare, pose, place and sink. */
#pragma once

#include "check/sample.h"
#include "cloud/sampling.h"
#include "run/crew.h"
#include "run/tracking.h"
#include "sink/sink.h"

/* The parts that a pass uses. It borrows them, and all but the settings may be NULL. */
typedef struct {
    const Settings *settings;
    Tracking *tracking;   /* without it, a frame's pose is the one that its source gives */
    bool is_tracked;      /* an earlier pass has tracked the frames, and their poses are solved */
    Sink *sink;           /* without it, the pass only tracks */
    StreamSample *sample; /* it is offered every frame that has a given pose */
    Reservoir *glimpse;   /* it gets some points of each frame that a merge has taken */
} Route;

/* A Pass's `visit`, whose context is a Route. */
void route_frame(void *context, Worker *worker, FrameReport *report);
/* Gives the worker's frame, whose style is set, a cloud without points. */
bool route_write_empty(Sink *sink, Frame *frame, Error *error);
