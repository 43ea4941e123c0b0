/* Where one cloud goes: to its file, to the viewer's copy, to the preview, or to all three. */
#pragma once

#include "cloud/writer.h"
#include "sink/kind.h"

/* Closed when zeroed. It must not move while open. */
typedef struct {
    struct {
        const char *file, *viewer_copy, *preview; /* borrowed; each may be NULL */
    } to;
    CloudWriter file, copy;
    Output picture;
    const PreviewChoices *look; /* borrowed */
    PreviewSample sample;
    bool has_begun;
} CloudOutputs;

/* Applies --sample, if it is given. The draw and any warning go by `name`, a frame's or "". */
bool cloud_take_sample(Cloud *cloud, const OutputChoices *choices, const char *name, Bytes *storage,
                       Notes *notes, Error *error);

/*
 * Opens `path`, unless it is NULL, and the sink's preview and viewer's copy. Call
 * cloud_outputs_close whatever the result.
 */
bool cloud_outputs_open(CloudOutputs *outputs, const Sink *sink, const char *path,
                        const CloudStyle *style, Error *error);
/* Takes the `whole` cloud, or the next of many parts. Only the first call's provenance is used. */
bool cloud_outputs_add(CloudOutputs *outputs, const Cloud *cloud, bool whole,
                       const Provenance *provenance, Error *error);
/* Finishes all files, and only then gives them their names. The preview is drawn on `queue`. */
bool cloud_outputs_commit(CloudOutputs *outputs, const Provenance *provenance, DeviceQueue *queue,
                          Error *error);
/* Samples the whole cloud of a merge, adds and commits it, and corrects the count of points. */
bool cloud_outputs_finish(CloudOutputs *outputs, const Sink *sink, const Cloud *whole,
                          Totals *totals, DeviceQueue *queue, Error *error);
void cloud_outputs_close(CloudOutputs *outputs);
