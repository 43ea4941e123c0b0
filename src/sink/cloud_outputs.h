/* Where one cloud goes: to its file, to the viewer's copy, to the preview, or to all three. */
#pragma once

#include "cloud/writer.h"
#include "device/queue.h"
#include "view/preview_sample.h"

/* Each may be NULL. They are borrowed until cloud_outputs_close. */
typedef struct {
    const char *file, *viewer_copy, *preview;
} Destinations;

/* Closed when zeroed. It must not move while open. */
typedef struct {
    Destinations to;
    CloudWriter file, copy;
    Output picture;
    PreviewSample sample;
    bool has_begun;
} CloudOutputs;

/* Opens every file, so that a bad path fails early. Call cloud_outputs_close whatever the result.
 */
bool cloud_outputs_open(CloudOutputs *outputs, Destinations to, const CloudStyle *style,
                        TempFiles *temp_files, Error *error);
/* Takes the `whole` cloud, or the next of many parts. Only the first call's stamp counts. */
bool cloud_outputs_add(CloudOutputs *outputs, const Cloud *cloud, bool whole,
                       const Provenance *provenance, Error *error);
/* The lane draws the preview, which ends the life of any cloud that lies in it. */
bool cloud_outputs_commit(CloudOutputs *outputs, const Provenance *provenance, DeviceQueue *queue,
                          Error *error);
void cloud_outputs_close(CloudOutputs *outputs);
