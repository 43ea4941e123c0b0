/* Fills a tree from its messages. They lie in all chunks, so it reads as few as it can. */
#pragma once

#include "container/tf.h"

/* Reads the recording's start until it shows that way; if to the root, one that moves. */
bool tf_read_start(TfTree *tree, const char *from, const char *to, Error *error);
/*
 * The same, and if that is quick the last second too, which shows links that began late. Read no
 * more after it.
 */
bool tf_glance(TfTree *tree, const char *from, const char *to, bool *has_seen_end, Error *error);
/* Reads all poses on that way, and in the same pass the images' stamps. */
bool tf_read_all(TfTree *tree, const char *from, const char *to, Error *error);
