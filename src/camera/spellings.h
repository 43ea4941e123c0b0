/*
 * Classifies a calibration's keys. In "rgb_camera_matrix", "camera_matrix" names the field, and the
 * remaining word "rgb" names the owner, which is the camera that the field belongs to. Letter case
 * and punctuation are ignored.
 */
#pragma once

#include <stdint.h>

#include "camera/calibration.h"
#include "text/document.h"

typedef enum {
    FIELD_NONE,
    FIELD_MATRIX,
    FIELD_FX,
    FIELD_FY,
    FIELD_FOCAL,    /* one for both axes, or a pair */
    FIELD_FOCAL_MM, /* any of the three above, if its key says millimetres */
    FIELD_CX,
    FIELD_CY,
    FIELD_CENTRE,
    FIELD_SKEW,
    FIELD_VIEW, /* a field of view, and those after it, in the order of ViewAxis */
    FIELD_VIEW_LAST = FIELD_VIEW + VIEW_AXES - 1,
    FIELD_LENS,
    FIELD_RADIAL, /* k1, k2 and perhaps k3 */
    FIELD_TANGENTIAL,
    FIELD_LENS_TERM, /* and those after it, in the order of Lens.terms */
    FIELD_MODEL = FIELD_LENS_TERM + LENS_TERMS,
    FIELD_WIDTH,
    FIELD_HEIGHT,
    FIELD_SIZE,
    FIELD_SCALE,
    FIELD_COLOR_FROM_DEPTH,
    FIELD_DEPTH_FROM_COLOR,
    FIELD_UNDISTORTED, /* the matrix that OpenCV proposes for undistorted images */
    FIELD_OTHER        /* a look-alike, such as projection_matrix, that must not match the above */
} Field;

typedef enum { SEES_UNSTATED, SEES_DEPTH, SEES_COLOR, SEES_INFRARED } Sees;

enum { OWNER_WORDS_MAX = 12 };

/* The words that tell one camera's keys from another's: "left" and "hd" in LEFT_CAM_HD. */
typedef struct {
    uint32_t words[OWNER_WORDS_MAX]; /* hashes, each once */
    int count;
    Sees sees; /* from the last word that names depth, colour or infrared */
} Owner;

typedef struct {
    Field field;
    int rank;                     /* of two spellings of a field, the lower wins */
    bool is_vague;                /* a word such as "scale", which may mean something else */
    char whose[CAMERA_NAME_SIZE]; /* the key's remaining words, which name its owner */
} Meaning;

/* A key counts as a field only if its value can be one. */
Meaning key_meaning(Node node);

void owner_add_words(Owner *owner, const char *text);
bool owner_includes(const Owner *owner, const Owner *part);
static inline bool owner_equals(const Owner *owner, const Owner *other)
{
    return owner->count == other->count && owner_includes(owner, other);
}
