#include "discover/homes.h"

#include <stdlib.h>
#include <string.h>

#include "discover/apps.h"
#include "discover/camera_files.h"
#include "discover/find_calibration.h"
#include "discover/layout.h"

/*
 * One excerpt serves all frames of its folder, unless each has a camera of its own. Then the second
 * frame opens the whole recording.
 */
typedef struct Home {
    struct Home *older;
    Path folder; /* of the depth images */
    Recording recording;
    size_t last_used; /* as Homes counts frames */
    size_t last_hit;  /* among the recording's frames */
} Home;

/* A run holds fewer unreported frames than this for each thread, spare threads included. */
enum { FRAMES_KEPT_PER_THREAD = 16, FRAMES_KEPT_MIN = 64 };

static void free_home(Home *home)
{
    recording_free(&home->recording);
    free(home);
}

static void forget_unused(Homes *homes, int threads)
{
    size_t kept = FRAMES_KEPT_MIN + FRAMES_KEPT_PER_THREAD * (size_t)threads;
    for (Home **link = &homes->newest, *home; (home = *link);) {
        if (home->last_used + kept >= homes->frames) {
            link = &home->older;
            continue;
        }
        *link = home->older;
        free_home(home);
    }
}

/* The home's frame whose camera this one shares, or NULL. The search starts at the last hit. */
static const FrameInfo *find_like(Home *home, const FrameInfo *frame)
{
    const Recording *recording = &home->recording;
    if (recording->is_excerpt && !recording->app && !recording->frames->camera.file)
        return recording->frames;
    for (size_t i = 0; i < recording->count; i++) {
        size_t at = (home->last_hit + i) % recording->count;
        const FrameInfo *like = &recording->frames[at];
        if (strcmp(path_name(like->depth.path), path_name(frame->depth.path)) == 0 &&
            path_is_same_file(like->depth.path, frame->depth.path)) {
            home->last_hit = at;
            return like;
        }
    }
    return NULL;
}

/* Opens the recording in the folder `whole`, or the frame's excerpt if that is NULL. */
static bool open_recording(Recording *recording, const FrameInfo *frame, const char *whole,
                           const SourceChoices *choices, Notes *notes, Error *error)
{
    SourceChoices own = *choices;
    own.recording = whole;
    recording->is_excerpt = !whole;
    bool ok = whole ? layout_find_frames(recording, &own, &(Notes){0}, error)
                    : recording_add_files(recording, frame->depth.path, frame->color.path, error) &&
                          layout_find_around(recording, error);
    if (!ok || recording->folder_count == 0)
        return ok;
    return find_calibration(recording, choices, notes, error) &&
           app_find_masks(recording, choices, notes, error);
}

static Home *add_home(Homes *homes, const FrameInfo *frame, const char *whole,
                      const SourceChoices *choices, Notes *notes, Error *error)
{
    Home *home = calloc(1, sizeof *home);
    if (!home) {
        (void)fail_memory(error);
        return NULL;
    }
    Recording *recording = &home->recording;
    bool ok = open_recording(recording, frame, whole, choices, notes, error);
    if (!ok && !(whole && error->kind == ERROR_INPUT)) {
        free_home(home);
        return NULL;
    }
    recording->count = ok ? recording->count : 0; /* an empty home prevents a second attempt */
    FOR_EACH_FRAME (own, recording)
        own->camera.home = recording->folders->path;
    home->older = homes->newest;
    home->folder = path_folder(frame->depth.path);
    home->last_used = homes->frames;
    homes->newest = home;
    return home;
}

/* NULL on failure. */
static const FrameInfo *find_or_open(Homes *homes, const FrameInfo *frame,
                                     const SourceChoices *choices, Notes *notes, Error *error)
{
    Path folder = path_folder(frame->depth.path);
    const Home *excerpt = NULL;
    bool has_whole = false;
    for (Home *home = homes->newest; home; home = home->older) {
        if (strcmp(home->folder.text, folder.text) != 0)
            continue;
        const FrameInfo *like = find_like(home, frame);
        if (like || !home->recording.is_excerpt)
            home->last_used = homes->frames;
        if (like)
            return like;
        has_whole |= !home->recording.is_excerpt;
        excerpt = home;
    }
    if (excerpt && !has_whole) {
        Home *whole =
            add_home(homes, frame, excerpt->recording.folders->path, choices, notes, error);
        const FrameInfo *like = whole ? find_like(whole, frame) : NULL;
        if (!whole || like)
            return like;
    }
    const Home *home = add_home(homes, frame, NULL, choices, notes, error);
    return home ? home->recording.frames : NULL;
}

bool homes_complete(Homes *homes, FrameInfo *frame, const SourceChoices *choices, Notes *notes,
                    Error *error)
{
    homes->frames++;
    /* A pipe has no folder, and a container or a snapshot brings its own camera. */
    if (frame->camera.read || frame->camera.file || path_is_stdio(frame->depth.path) ||
        !path_is_file(frame->depth.path) || starts_with(frame->depth.path, "/dev/fd/") ||
        strcmp(frame->depth.path, "/dev/stdin") == 0)
        return true;
    if (!choices->keeps_strings)
        forget_unused(homes, choices->containers.threads);
    const FrameInfo *like = find_or_open(homes, frame, choices, notes, error);
    if (!like)
        return false;
    frame->camera = like->camera;
    frame->confidence = like->confidence;
    if (!frame->mask.name) {
        frame->mask = like->mask;
        frame->is_mask_own = like->is_mask_own;
    }
    return !like->problem || fail(error, "%s", like->problem);
}

bool homes_check_alone(const FrameInfo *frame, const SourceChoices *choices, Error *error)
{
    Homes homes = {0};
    Notes notes = {0};
    Calibration own, found;
    FrameInfo alone = {
        .depth = frame->depth, .color = frame->color, .camera.shared = frame->camera.shared};
    if (!frame_calibration(frame, &own, &notes, error))
        return true; /* converting the frame will report that */
    bool is_loaded = homes_complete(&homes, &alone, choices, &notes, error) &&
                     frame_calibration(&alone, &found, &notes, error);
    bool agrees = is_loaded && camera_files_hash(&own) == camera_files_hash(&found);
    homes_free(&homes);
    return agrees ||
           fail(error,
                "%s: in a list it would get another camera than in its recording; give the "
                "calibration as --camera, here and with --list",
                frame->depth.name);
}

void homes_free(Homes *homes)
{
    for (Home *home; (home = homes->newest); free_home(home))
        homes->newest = home->older;
}
