#include "cli/json_line.h"

#include <jansson.h>
#include <stdlib.h>

#include "cli/messages.h"

/* A JSON string, or JSON null if `bytes` is NULL. Returns NULL if memory runs out. */
static json_t *text_or_null(const char *bytes)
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

bool json_line_print(const FrameReport *report, const char *reason, Error *error)
{
    static const char *const statuses[FRAME_STATUS_COUNT] = {
        [FRAME_CONVERTED] = "ok",    [FRAME_EMPTY] = "empty",  [FRAME_EXISTS] = "skipped",
        [FRAME_UNPOSED] = "skipped", [FRAME_LOST] = "skipped", [FRAME_FAILED] = "error"};
    const FrameInfo *frame = &report->info;
    json_t *inputs = frame->color.name ? json_pack("[o, o]", text_or_null(frame->depth.name),
                                                   text_or_null(frame->color.name))
                                       : json_pack("[o]", text_or_null(frame->depth.name));
    json_t *line = json_pack("{s:o, s:o, s:I, s:s, s:o}", "inputs", inputs, "output",
                             text_or_null(frame->output), "points", (json_int_t)report->points,
                             "status", statuses[report->status], "error", text_or_null(reason));
    char *text = line ? json_dumps(line, JSON_ENSURE_ASCII) : NULL;
    json_decref(line);
    if (!text)
        return fail_memory(error);
    puts(text);
    free(text);
    return flush_standard_output(error);
}
