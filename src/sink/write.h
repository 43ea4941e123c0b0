/* For all kinds of sink: writing a frame's own cloud, or a scene that is held whole. */
#pragma once

#include "cloud/sampling.h"
#include "sink/kind.h"

/* Samples frame->cloud, and writes it to the frame's output, the viewer's copy and the preview. */
bool sink_write_frame(Sink *sink, Frame *frame, Error *error);
/* Under -v, notes the scene's bounds as --crop takes them, so they can be copied and narrowed. */
void sink_note_bounds(const Sink *sink, const Cloud *scene);
/* Adds a few thousand of a frame's positions to a sample for sink_measure, which starts zeroed. */
bool sink_glimpse(Reservoir *glimpse, const Cloud *frame, Error *error);
/* Sets the totals' size from a sample of a scene that is not held whole. */
bool sink_measure(const Sink *sink, const Cloud *sample, Totals *totals, Error *error);
/* Samples the scene, finishes the sink's outputs with it, and corrects the count of points. */
bool sink_write_scene(Sink *sink, const Cloud *scene, Totals *totals, DeviceQueue *queue,
                      Error *error);
/* Finishes the sink's outputs with a fused mesh, and gives the totals its counts. */
bool sink_write_mesh(Sink *sink, const Mesh *mesh, Totals *totals, DeviceQueue *queue,
                     Error *error);
