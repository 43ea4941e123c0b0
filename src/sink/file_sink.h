/* A file for each frame. Other sinks use these two where they give a cloud for each frame. */
#pragma once

#include "sink/kind.h"

bool file_sink_open(Sink *sink, Error *error);
/* Writes frame->cloud to the frame's own output, the viewer's copy and the preview. */
bool file_sink_add(Sink *sink, Frame *frame, Error *error);
