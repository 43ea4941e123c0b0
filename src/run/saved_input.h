/* Saved files as a run's input: read, joined, placed and cropped. It needs no device. */
#pragma once

#include "cloud/saved.h"
#include "level/level.h"
#include "plan/settings.h"

/* Empty when zeroed. It owns all of it. */
typedef struct {
    SavedCloud saved;
    Level level;       /* of all points, in the output's axes */
    StringPool images; /* the paths of the textures */
    bool had_texture;  /* a mesh of the files has one, even if `saved` has lost it */
} SavedInput;

/* Reads the first `count` paths as one cloud. Call saved_input_free whatever the result. */
bool saved_input_read(SavedInput *input, char *const *paths, size_t count, const Settings *settings,
                      Notes *notes, Error *error);
void saved_input_free(SavedInput *input);
