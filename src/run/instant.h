/* The way of a rig's instant through a pass: its frames go one by one into a scene of their own. */
#pragma once

#include "run/route.h"

/* For one worker, which keeps its sink's memory from instant to instant. Closed when zeroed. */
typedef struct {
    Settings settings; /* of the scene */
    Sink sink;
} InstantScene;

/* It borrows the route. Its owner closes each scene's sink before the device closes. */
typedef struct {
    const Route *route;
    InstantScene *scenes; /* one for each slot */
} InstantRoute;

/* A Pass's `visit`, whose context is an InstantRoute, for frames that stand for instants. */
void route_instant(void *context, Worker *worker, FrameReport *report);
