/* Chooses a container's depth stream and its colour. If several fit equally well, that fails. */
#pragma once

#include "container/container.h"

/* `name` may be NULL. The stream has been probed, and has an image that decodes. */
bool choose_depth(Container *container, const char *name, Stream **depth, Notes *notes,
                  Error *error);
/* The names of one depth stream for each camera. They are borrowed from the container. */
bool choose_cameras(Container *container, const char **names, int capacity, int *count,
                    Error *error);
/* As choose_depth, but `*color` is NULL if there is none, or `name` is "none". */
bool choose_color(const Stream *depth, const char *name, Stream **color, Notes *notes,
                  Error *error);
