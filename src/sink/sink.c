#include "sink/sink.h"

#include <stdlib.h>

/* ROW(file) stands for `file_sink` in file_sink.c. The first that accepts is used, or the last. */
#define SINK_KINDS(ROW) ROW(fuse) ROW(voxel) ROW(merge) ROW(file)

#define DECLARE(name) extern const SinkKind name##_sink;
#define ADDRESS(name) &name##_sink,
SINK_KINDS(DECLARE)
static const SinkKind *const kinds[] = {SINK_KINDS(ADDRESS)};

bool sink_reopen(Sink *sink, Error *error)
{
    const OutputChoices *choices = sink->choices;
    cloud_outputs_close(&sink->outputs);
    return cloud_outputs_open(&sink->outputs, choices, choices->path, &choices->path_style,
                              sink->viewer_copy, sink->temp_files, error);
}

bool sink_open(Sink *sink, Error *error)
{
    size_t row = 0;
    while (row + 1 < COUNT_OF(kinds) && !kinds[row]->accepts(sink->choices))
        row++;
    sink->kind = kinds[row];
    size_t size = sink->kind->state_size + (size_t)sink->slots * sink->kind->slot_size;
    sink->state = calloc(1, size + 1); /* calloc of 0 bytes may return NULL */
    if (!sink->state)
        return fail_memory(error);
    if (sink->kind->open)
        sink->kind->open(sink);
    const OutputChoices *choices = sink->choices;
    if (choices->product == PRODUCT_SCENE)
        return sink_reopen(sink, error);
    bool needs_folder = choices->product == PRODUCT_FILE_PER_FRAME && choices->path;
    return !needs_folder || path_make_folders(choices->path, 0777, error);
}

void sink_close(Sink *sink)
{
    if (sink->state && sink->kind->close)
        sink->kind->close(sink);
    free(sink->state);
    sink->state = NULL;
    cloud_outputs_close(&sink->outputs);
}
