/* Text against a fixed start, or against choices such as "png|jpg" in any letter case. */
#pragma once

#include <stdbool.h>

/* Byte for byte. */
bool starts_with(const char *text, const char *start);

/* True if the text is one of the choices. */
bool words_match(const char *text, const char *choices);
/* True if the text holds one of them. */
bool words_within(const char *text, const char *choices);
/* True if the path's suffix, less its dot, is one of them. */
bool words_match_suffix(const char *path, const char *choices);
