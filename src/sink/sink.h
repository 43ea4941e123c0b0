/* The last step: what becomes of the frames. Once it is open, call sink->kind's functions. */
#pragma once

#include "sink/kind.h"

/* Chooses the kind for a Sink whose first members are set. Call sink_close whatever the result. */
bool sink_open(Sink *sink, Error *error);
void sink_close(Sink *sink);
