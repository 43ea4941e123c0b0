/* Tells from what they hold which of two files, or of two folders, is the depth. */
#pragma once

#include "recording/choices.h"

typedef enum {
    ORDER_DEPTH_FIRST, /* also where it cannot be told; reading them will then say what is wrong */
    ORDER_COLOR_FIRST,
    ORDER_BOTH_DEPTH
} InputOrder;

/* Fails for files in a format that is not read, and for stacks of frames. */
bool named_inputs_check(char *const *paths, int count, Error *error);

InputOrder order_of_files(const char *first, const char *second, const SourceChoices *choices);
InputOrder order_of_folders(const char *first, const char *second, const SourceChoices *choices);
