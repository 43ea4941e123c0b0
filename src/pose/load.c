#include "pose/load.h"

#include "base/document.h"
#include "pose/readers.h"

bool trajectory_load(const char *path, Trajectory *trajectory, Error *error)
{
    Text text;
    *trajectory = (Trajectory){.path = path, .per_second = 1};
    bool ok = text_load(&text, path, TRAJECTORY_SIZE_MAX, error);
    ok = ok && (document_is_json(&text) ? trajectory_read_json
                                        : trajectory_read_text)(&text, trajectory, error);
    text_free(&text);
    if (trajectory->count)
        trajectory_sort(trajectory);
    for (size_t i = 1; ok && !trajectory->labels_are_times && i < trajectory->count; i++)
        if (trajectory->poses[i].label == trajectory->poses[i - 1].label)
            return fail(error, "%s: frame %.0f has two poses; remove one", path,
                        trajectory->poses[i].label);
    return ok;
}
