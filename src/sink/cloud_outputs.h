/* Where one cloud goes: to its file, to the viewer's copy, to the preview, or to all three. */
#pragma once

#include "cloud/writer.h"
#include "sink/choices.h"

/* Closed when zeroed. It must not move while open, and borrows its paths and `look`. */
typedef struct {
    CloudWriter file, copy; /* these and the picture stay closed if they are not asked for */
    Output picture;
    const PreviewChoices *look;
    PreviewSample sample;
    bool is_finished;
} CloudOutputs;

/* `path` and `viewer_copy` may be NULL. Call cloud_outputs_close whatever the result. */
bool cloud_outputs_open(CloudOutputs *outputs, const OutputChoices *choices, const char *path,
                        const CloudStyle *style, const char *viewer_copy, TempFiles *temp_files,
                        Error *error);
/* These do for all outputs what their namesakes in writer.h do. The preview is drawn on `queue`. */
bool cloud_outputs_add(CloudOutputs *outputs, const Cloud *part, bool is_whole,
                       const Provenance *provenance, Error *error);
bool cloud_outputs_finish(CloudOutputs *outputs, const Provenance *provenance, DeviceQueue *queue,
                          Error *error);
/* Gives the files their names if they are finished, together with `poses`, which may be closed. */
bool cloud_outputs_commit(CloudOutputs *outputs, Output *poses, Error *error);
void cloud_outputs_close(CloudOutputs *outputs);
