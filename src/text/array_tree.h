/* NPY and NPZ files as Jansson trees, so that the readers of documents serve them too. */
#pragma once

#include <jansson.h>

#include "base/memory.h"

#define ARRAY_TREE_PICKLE "(a pickle)"

/* True if the bytes start as an NPY or an NPZ does. */
bool array_tree_recognises(ByteView file);
/*
 * An array becomes nested lists, and an NPZ an object of them. A number that is not finite becomes
 * a string, such as "nan". So does a member that is an image or holds no numbers: a reader that
 * needs it then fails, and any other ignores it. The caller releases the tree.
 */
bool array_tree_parse(ByteView file, const char *label, size_t numbers_max, json_t **tree,
                      Error *error);
