/* Where one cloud goes: to its file, to the viewer's copy, to the preview, or to all three. */
#pragma once

#include "cloud/writer.h"
#include "device/queue.h"
#include "view/preview_sample.h"

/* Each may be NULL. They are borrowed until delivery_close. */
typedef struct {
    const char *file, *viewer_copy, *preview;
} Destinations;

/* Closed when zeroed. It must not move while open. */
typedef struct {
    Destinations to;
    CloudWriter file, copy;
    Output picture;
    Sketch sketch;
    bool has_begun;
} Delivery;

/* Opens every file, so that a bad path fails early. Call delivery_close whatever the result. */
bool delivery_open(Delivery *delivery, Destinations to, const CloudStyle *style, Litter *litter,
                   Error *error);
/* Takes the `whole` cloud, or the next of many parts. Only the first call's stamp counts. */
bool delivery_add(Delivery *delivery, const Cloud *cloud, bool whole, const Stamp *stamp,
                  Error *error);
/* The lane draws the preview, which ends the life of any cloud that lies in it. */
bool delivery_commit(Delivery *delivery, const Stamp *stamp, Lane *lane, Error *error);
void delivery_close(Delivery *delivery);
