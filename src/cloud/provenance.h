/*
 * What a cloud file says of how it was made, as words in its header's comment line:
 *
 *     options=1a2b3c4d cameras=5e6f7a8b frames=40 partial view=1,0,0,0,0,1,0,0,0,0,1,0
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/transform.h"

/* A zeroed one says nothing, as in the files of release 1.0.0. */
typedef struct {
    bool is_known;
    uint32_t options;  /* a hash of what was done to every frame */
    uint32_t cameras;  /* the sum of a hash of each frame's cameras, pose and mask */
    size_t frames;     /* that went into a merge; else 0 */
    bool is_partial;   /* other frames of that merge failed */
    Transform upright; /* to a viewer's axes: y up, and z toward the first camera at the origin */
} Provenance;

typedef struct {
    char text[320];
} ProvenanceText;

/* The extended attribute that holds the words where a format has no comment line. */
#define PROVENANCE_XATTR "user.rgbd2ply"

/* The longest that provenance_words can be. */
enum { PROVENANCE_WORDS_MAX = 70 };

/* Adds a frame to a merge's stamp. */
void provenance_add_frame(Provenance *merge, const Provenance *frame);

/* Each word is led by a space. The view is left out for a cloud in the camera's own axes. */
ProvenanceText provenance_words(const Provenance *provenance);
ProvenanceText provenance_view(const Provenance *provenance);
/* Reads up to the end of the line. */
Provenance provenance_parse(const char *line);

/* The `upright` for a camera that stands so in the output. With `y_is_up`, its fy is negative. */
Transform provenance_upright(const Transform *camera_to_output, bool y_is_up);
