/* What the command line asks of a sink. */
#pragma once

#include "cloud/formats.h"

/* Its strings are borrowed, and each may be NULL. */
typedef struct {
    const char *path; /* -o: a folder if `is_batch`, else a file */
    const char *preview;
    bool view;
    bool merge;       /* all frames go into one cloud */
    bool is_batch;    /* many frames, each with a file of its own */
    CloudStyle style; /* without a format, each file's suffix decides */
    double voxel;     /* 0: off */
} OutputChoices;

static inline bool output_is_shown(const OutputChoices *output)
{
    return output->view || output->preview;
}
