/* A folder of images in any of the usual layouts, with the calibration that lies beside them. */
#include "discover/apps.h"
#include "discover/color_video.h"
#include "discover/find_calibration.h"
#include "discover/layout.h"
#include "source/kind.h"

static bool accepts(const SourceChoices *choices)
{
    return choices->recording && path_is_folder(choices->recording);
}

static bool open_folder(Recording *recording, const SourceChoices *choices, Notes *notes,
                        Error *error)
{
    /* The video comes last, as the search for a camera resets the frames' problems. */
    if (!layout_find_frames(recording, choices, notes, error) ||
        !find_calibration(recording, choices, notes, error) ||
        !color_video_pair(recording, choices, notes, error))
        return false;
    size_t colored = 0;
    FOR_EACH_FRAME (frame, recording)
        colored += frame->color.name != NULL;
    notes_add(notes, NOTE_DETAIL, "%s: %zu frame%s, %zu with colour, from %s", choices->recording,
              recording->count, recording->count == 1 ? "" : "s", colored, recording->layout);
    return app_find_masks(recording, choices, notes, error);
}

static bool find_poses(Poses *poses, Recording *recording, Notes *notes, Error *error)
{
    const App *app = recording->app;
    if (app && app->find_poses)
        return app->find_poses(poses, recording, notes, error);
    const SearchFolder *innermost = &recording->folders[recording->folder_count - 1];
    return poses_find_in_folders(poses, recording, notes, error) &&
           (poses->source || app || app_check_unrecognised(innermost, error));
}

const SourceKind folder_source = {
    .accepts = accepts, .open = open_folder, .find_poses = find_poses};
