#include "input.h"
#include "recording/list.h"
#include "recording/names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const atomic_bool never = false;
    ListReader list = {0};
    ListLine line;
    Error error;
    bool ok = list_open(&list, input_as_file(data, size), &error);
    while (ok && list_next(&list, &never, &line, &error) && line.fields[LIST_DEPTH])
        name_parse(line.fields[LIST_DEPTH]);
    list_close(&list);
    return 0;
}
