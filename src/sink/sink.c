#include "sink/sink.h"

#include <stdlib.h>

/* ROW(file) stands for `file_sink` in file_sink.c. The first that accepts is used, or the last. */
#define SINK_KINDS(ROW) ROW(fuse) ROW(voxel) ROW(merge) ROW(file)

#define DECLARE(name) extern const SinkKind name##_sink;
#define ADDRESS(name) &name##_sink,
SINK_KINDS(DECLARE)
static const SinkKind *const kinds[] = {SINK_KINDS(ADDRESS)};

bool sink_open(Sink *sink, Error *error)
{
    size_t row = 0;
    while (row + 1 < COUNT_OF(kinds) && !kinds[row]->accepts(sink->choices))
        row++;
    sink->kind = kinds[row];
    sink->state = calloc(1, sink->kind->state_size + 1); /* never of 0 bytes, which may be NULL */
    return (sink->state || fail_memory(error)) && sink->kind->open(sink, error);
}

void sink_close(Sink *sink)
{
    if (sink->state && sink->kind->close)
        sink->kind->close(sink);
    free(sink->state);
    sink->state = NULL;
}
