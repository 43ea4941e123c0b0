/* For all kinds of sink: writing a frame's own cloud, or a scene that is held whole. */
#pragma once

#include "sink/kind.h"

/* Samples frame->cloud, and writes it to the frame's output, the viewer's copy and the preview. */
bool sink_write_frame(Sink *sink, Frame *frame, Error *error);
/* Under -v, notes the scene's bounds as --crop takes them, so they can be copied and narrowed. */
void sink_note_bounds(const Sink *sink, const Cloud *scene);
/* Samples the scene, finishes the sink's outputs with it, and corrects the count of points. */
bool sink_write_scene(Sink *sink, const Cloud *scene, Totals *totals, DeviceQueue *queue,
                      Error *error);
/* Finishes the sink's outputs with a fused mesh, and gives the totals its counts. */
bool sink_write_mesh(Sink *sink, const Mesh *mesh, Totals *totals, DeviceQueue *queue,
                     Error *error);
