/*
 * The words by which people name files, folders, ROS topics and calibration keys, and the role that
 * each word gives to what it names. All letter cases match. The one table is in roles.c.
 */
#pragma once

#include "text/words.h"

/* A name may have several roles, so these are bits. */
enum {
    /* What an image shows: */
    NAMED_DEPTH = 1 << 0,
    NAMED_COLOR = 1 << 1,
    NAMED_LIKELY_COLOR = 1 << 2, /* colour, unless the images themselves say otherwise */
    NAMED_GREY = 1 << 3,
    NAMED_OTHER_IMAGE = 1 << 4, /* neither depth nor colour; the next three always come with it */
    NAMED_INFRARED = 1 << 5,
    NAMED_MASK = 1 << 6, /* or a confidence map */
    NAMED_LABELS = 1 << 7,
    NAMED_POINTS = 1 << 24, /* X, Y and Z for each pixel */

    /* How it was processed: */
    NAMED_ALIGNED = 1 << 8, /* registered to the other camera */
    NAMED_UNALIGNED = 1 << 9,
    NAMED_TO_DEPTH = 1 << 10, /* the other camera is the depth camera */
    NAMED_RECTIFIED = 1 << 11,

    /* How it is stored: */
    NAMED_IMAGE = 1 << 12, /* in a format that is read */
    NAMED_UNSUPPORTED_IMAGE = 1 << 13,
    NAMED_BARE_PIXELS = 1 << 14,   /* without a header */
    NAMED_ANY_NUMBERS = 1 << 25,   /* in a format that holds images as well as cameras and poses */
    NAMED_SECOND_CHOICE = 1 << 26, /* beside images of the same kind in a usual format, a copy */
    NAMED_FRAMES_FOLDER = 1 << 15, /* a recording's subfolder that holds both depth and colour */

    /* What another file holds: */
    NAMED_POSE = 1 << 16,
    NAMED_CAMERA = 1 << 17,
    NAMED_EXTRINSICS = 1 << 18,
    NAMED_LENS = 1 << 19,
    NAMED_DEPTH_UNIT = 1 << 20,

    /* Which device a calibration is for: */
    NAMED_DEPTH_DEVICE = 1 << 21,
    NAMED_OTHER_DEVICE = 1 << 22,

    NAMED_FILLER = 1 << 23 /* the word tells nothing apart */
};

/* Where a word stands. The table lists the places in which each word counts. */
typedef enum {
    /* The text must equal the word: */
    IN_NAME = 1 << 0,        /* one word of a file's or a folder's name */
    IN_CAMERA_NAME = 1 << 1, /* one word of a calibration file's name, besides those */
    IN_TOPIC = 1 << 2,       /* one word of a stream's name */
    IN_KEY = 1 << 3,         /* one word of a calibration key */
    AS_KEY_PREFIX = 1 << 4,  /* a key's word that needs no separator after it, as in depthscale */
    AS_WHOLE_NAME = 1 << 5,
    AS_SUFFIX = 1 << 6,
    /* The text must contain the word: */
    AS_FRAGMENT = 1 << 7,
    AS_HINT = 1 << 8 /* a looser fragment, for callers that have other evidence too */
} WordPlace;

#define ANY_ROLE (~0U)

/* The roles among `wanted` that the text has in this place. */
unsigned roles_of(const char *text, WordPlace place, unsigned wanted);
/* True if the path's last part, or with AS_SUFFIX its suffix, has any of the roles. */
bool name_has_role(const char *path, WordPlace place, unsigned roles);
/* True if a word in the path says disparity or inverse depth, and no later one says depth. */
bool path_says_disparity(const char *path);
