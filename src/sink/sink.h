/* The last step: what becomes of the frames. Once it is open, call sink->kind's functions. */
#pragma once

#include "sink/kind.h"

/*
 * Chooses the kind for a Sink whose first members are set, and opens a scene's outputs, so that a
 * bad path fails early. Call sink_close whatever the result.
 */
bool sink_open(Sink *sink, Error *error);
/* Opens the outputs of another scene in a private sink, whose last scene was finished. */
bool sink_reopen(Sink *sink, Error *error);
/* Discards the outputs that were not committed. */
void sink_close(Sink *sink);
