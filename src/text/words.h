/* Compares text with a prefix, or with a list of choices such as "png|jpg" in any letter case. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define MILLIMETRE_WORDS "mm|millimetre|millimeter|millimetres|millimeters"
#define CENTIMETRE_WORDS "cm|centimetre|centimeter|centimetres|centimeters"

/* One of a list's choices. It points into the list, and is not NUL-terminated. */
typedef struct {
    const char *start;
    size_t length;
} Word;

/* Takes the first choice off the list. False if none is left. */
bool words_next(const char **choices, Word *word);
/* In any letter case. */
bool word_equals(Word word, const char *text);

typedef struct {
    char text[80];
} Squeezed;

/* The letters and digits in lower case, as far as they fit: "Fish_Eye" becomes "fisheye". */
Squeezed words_squeeze(const char *text);
/* The same, of what follows the last dot, as in pyrealsense2's "distortion.brown_conrady". */
Squeezed words_squeeze_last(const char *text);

/* Case-sensitive. */
bool starts_with(const char *text, const char *start);

/* The text's index among the choices, or -1. */
int words_index(const char *text, const char *choices);
/* True if the text is one of the choices. */
bool words_match(const char *text, const char *choices);
/* True if the text contains one of them. */
bool words_contain(const char *text, const char *choices);
/* True if the path's suffix, without its dot, is one of them. */
bool words_match_suffix(const char *path, const char *choices);
