/* The images that a saved PLY names as its texture. */
#pragma once

#include "base/path.h"
#include "cloud/saved.h"

/* Where the PLY at `path` has the image of this name. It is always in or below the PLY's folder. */
bool saved_texture_path(const char *path, const char *name, Path *image, Error *error);
/*
 * Decodes the images of the PLY at `path`, if it names any, and gives its points their colours.
 * A mesh also gets one texture, in which the images lie side by side.
 */
bool saved_texture_load(SavedCloud *saved, const char *path, Error *error);
