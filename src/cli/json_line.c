#include "cli/json_line.h"

#include <stdlib.h>

#include "cli/messages.h"

json_t *json_text(const char *bytes)
{
    if (!bytes)
        return json_null();
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    put_as_text(stream, bytes, true);
    json_t *value = fclose(stream) == 0 ? json_string(text) : NULL;
    free(text);
    return value;
}

bool json_print(json_t *line, Error *error)
{
    char *text = line ? json_dumps(line, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(16)) : NULL;
    json_decref(line);
    if (!text)
        return fail_memory(error);
    puts(text);
    free(text);
    return flush_standard_output(error);
}

static json_t *list_inputs(const FrameInfo *first)
{
    json_t *inputs = json_array();
    const FrameInfo *frames = first->instant ? first->instant : first;
    int failed = 0;
    for (size_t i = 0; i == 0 || i < first->instant_size; i++) {
        failed |= json_array_append_new(inputs, json_text(frames[i].depth.name));
        if (frames[i].color.name)
            failed |= json_array_append_new(inputs, json_text(frames[i].color.name));
    }
    if (failed)
        json_decref(inputs);
    return failed ? NULL : inputs;
}

bool json_line_print(const FrameReport *report, const char *reason, Error *error)
{
    static const char *const statuses[FRAME_STATUS_COUNT] = {
        [FRAME_CONVERTED] = "ok",   [FRAME_EMPTY] = "empty",     [FRAME_EMPTIED] = "empty",
        [FRAME_EXISTS] = "skipped", [FRAME_UNPOSED] = "skipped", [FRAME_LOST] = "skipped",
        [FRAME_FAILED] = "error"};
    const FrameInfo *frame = &report->info;
    json_t *line = json_pack("{s:o, s:o, s:I, s:s, s:o}", "inputs", list_inputs(frame), "output",
                             json_text(frame->output), "points", (json_int_t)report->points,
                             "status", statuses[report->status], "error", json_text(reason));
    if (frame->has_time && json_object_set_new(line, "time", json_real(frame->time)) != 0) {
        json_decref(line);
        line = NULL;
    }
    return json_print(line, error);
}
