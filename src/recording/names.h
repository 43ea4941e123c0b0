/* What a file's name says: its part in a frame, and which frame. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* A name may hold words of several kinds, so these are bits. */
enum {
    WORD_DEPTH = 1 << 0,
    WORD_COLOR = 1 << 1,
    WORD_STRAY = 1 << 2, /* infrared, thumbnails, masks and the like */
    WORD_POSE = 1 << 3,
    WORD_CAMERA = 1 << 4,
    WORD_EXTRINSICS = 1 << 5,
    WORD_FILLER = 1 << 6
};

typedef struct {
    /* The other words and numbers, plainly spelled: Frame-007.depth.png and rgb7.jpg give "7". */
    char key[2 * NAME_MAX + 2];
    unsigned words;
    long number; /* the last whole number, or -1 */
    double time; /* seconds, or NaN if the name is no timestamp */
} Name;

/* Folders and the suffix play no part. */
Name name_parse(const char *path);

/* `choices` is like "png|jpg". Letter case plays no part. */
bool name_is(const char *name, const char *choices);
bool name_has_suffix(const char *path, const char *choices);
