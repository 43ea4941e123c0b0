/* What a file's name says: its part in a frame, and which frame. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/words.h"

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

enum { NAME_NUMBERS_MAX = 12 };

typedef struct {
    const char *text;            /* inside the path */
    int digits, fraction_digits; /* before and after the point, zeros included */
    double value;
    bool is_camera; /* as the 0 of "cam0" */
} NameNumber;

typedef struct {
    /* The other words and numbers, plainly spelled: FrameInfo-007.depth.png and rgb7.jpg give "7".
     */
    char key[2 * NAME_MAX + 2];
    unsigned words;
    uint64_t pattern; /* a hash of the key's words without its numbers */
    NameNumber numbers[NAME_NUMBERS_MAX];
    int number_count;
} Name;

/* Folders and the suffix play no part. */
Name name_parse(const char *path);
