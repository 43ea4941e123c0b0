/* A folder of images in any of the usual layouts, with the calibration that lies beside them. */
#include "source/find_calibration.h"
#include "source/kind.h"
#include "source/layout.h"

static bool accepts(const SourceChoices *choices)
{
    return choices->recording && path_is_folder(choices->recording);
}

static bool open_folder(Recording *recording, const SourceChoices *choices, Notes *notes,
                        Error *error)
{
    if (!layout_find_frames(recording, choices->recording, choices->max_time_diff, notes, error))
        return false;
    notes_add(notes, NOTE_DETAIL, "%s: %zu frame%s%s, from %s", choices->recording,
              recording->count, recording->count == 1 ? "" : "s",
              recording->frames->color.name ? " with colour" : " of depth alone",
              recording->layout);
    return find_calibration(recording, choices->camera_given, choices->focal_given, notes, error);
}

const SourceKind folder_source = {
    .accepts = accepts, .open = open_folder, .find_poses = poses_find_in_folders};
