#include "recording/pairing.h"

#include <math.h>
#include <stdlib.h>

/* How many images on each side in time a depth image may choose from. */
enum { NEIGHBOURS = 8 };

typedef struct {
    double apart;
    size_t depth, color;
} Candidate;

typedef struct {
    const Entries *depths, *colors;
    const Entry **partners; /* of each depth image, or NULL */
    bool *taken;            /* for each colour image */
} Matching;

static bool all_have_times(const Entries *entries)
{
    FOR_EACH_ENTRY (entry, entries)
        if (isnan(entry->time))
            return false;
    return true;
}

static void join(Matching *matching, size_t depth, size_t color)
{
    matching->partners[depth] = &matching->colors->items[color];
    matching->taken[color] = true;
}

static int compare_candidates(const void *first, const void *second)
{
    const Candidate *a = first, *b = second;
    if (a->apart != b->apart)
        return a->apart > b->apart ? 1 : -1;
    if (a->depth != b->depth)
        return a->depth > b->depth ? 1 : -1;
    return (a->color > b->color) - (a->color < b->color);
}

/* One to one, the closest pairs first. */
static bool match_times(Matching *matching, double max_time_diff, Error *error)
{
    const Entries *depths = matching->depths, *colors = matching->colors;
    Candidate *candidates = calloc(depths->count, sizeof *candidates * 2 * NEIGHBOURS);
    if (!candidates)
        return fail_memory(error);
    size_t count = 0;
    for (size_t depth = 0, later = 0; depth < depths->count; depth++) {
        double time = depths->items[depth].time;
        while (later < colors->count && colors->items[later].time < time)
            later++;
        for (size_t color = later > NEIGHBOURS ? later - NEIGHBOURS : 0;
             color < colors->count && color < later + NEIGHBOURS; color++) {
            double apart = fabs(colors->items[color].time - time);
            if (apart <= max_time_diff)
                candidates[count++] = (Candidate){apart, depth, color};
        }
    }
    qsort(candidates, count, sizeof *candidates, compare_candidates);
    for (const Candidate *pair = candidates; pair < candidates + count; pair++)
        if (!matching->partners[pair->depth] && !matching->taken[pair->color])
            join(matching, pair->depth, pair->color);
    free(candidates);
    return true;
}

static bool match_names(Matching *matching, Notes *notes, Error *error)
{
    const Entries *depths = matching->depths, *colors = matching->colors;
    if (!entries_check_keys(depths, error) || !entries_check_keys(colors, error))
        return false;
    for (size_t depth = 0; depth < depths->count; depth++) {
        const Entry *color = entries_with_key(colors, depths->items[depth].key);
        if (color)
            join(matching, depth, (size_t)(color - colors->items));
    }
    if (depths->count == 1 && colors->count == 1 && colors->items && !matching->partners[0] &&
        depths->items->number < 0 && colors->items->number < 0) {
        notes_add(notes, NOTE_INFO, "%s and %s are the only images: taken as one frame",
                  depths->items->path, colors->items->path);
        join(matching, 0, 0);
    }
    return true;
}

static bool add_frames(Recording *recording, const Matching *matching, bool by_time, Notes *notes,
                       Error *error)
{
    const Entries *depths = matching->depths, *colors = matching->colors;
    const Entry *lone_depth = NULL, *lone_color = NULL;
    for (size_t i = 0; i < depths->count; i++) {
        if (colors->count && !matching->partners[i]) {
            lone_depth = lone_depth ? lone_depth : &depths->items[i];
            continue;
        }
        Frame *frame = recording_add(recording, &depths->items[i], i, error);
        if (!frame)
            return false;
        frame->color = colors->count ? matching->partners[i]->path : NULL;
    }
    recording->depth_count = depths->count;
    for (size_t i = 0; i < colors->count && !lone_color; i++)
        lone_color = matching->taken[i] ? NULL : &colors->items[i];

    if (recording->count == 0 && lone_depth && lone_color)
        return fail(error,
                    "none of %zu depth images (%s...) pairs with any of %zu in colour (%s...)"
                    " by %s name the pairs with --list",
                    depths->count, lone_depth->path, colors->count, lone_color->path,
                    by_time ? "time; raise --max-time-diff, or" : "name;");
    if (lone_depth)
        notes_add(notes, NOTE_WARNING, "unpaired depth images left out: %zu, the first %s",
                  depths->count - recording->count, lone_depth->path);
    if (lone_color)
        notes_add(notes, NOTE_WARNING, "unpaired colour images left out: %zu, the first %s",
                  colors->count - recording->count, lone_color->path);
    return true;
}

bool pair_images(Recording *recording, Entries *depths, Entries *colors, double max_time_diff,
                 Notes *notes, Error *error)
{
    bool by_time = all_have_times(depths) && all_have_times(colors);
    void (*sort)(Entries *) = by_time ? entries_sort_by_time : entries_sort_by_key;
    sort(depths);
    sort(colors);
    Matching matching = {depths, colors, calloc(depths->count + 1, sizeof(const Entry *)),
                         calloc(colors->count + 1, sizeof(bool))};
    bool ok = ((matching.partners && matching.taken) || fail_memory(error)) &&
              (by_time ? match_times(&matching, max_time_diff, error)
                       : match_names(&matching, notes, error)) &&
              add_frames(recording, &matching, by_time, notes, error);
    free(matching.partners);
    free(matching.taken);
    return ok;
}
