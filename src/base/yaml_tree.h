/* YAML, and OpenCV's dialect of it, as a Jansson tree. Use it through base/document.h. */
#pragma once

#include "base/document.h"

/* Reads the first document. The caller owns `*tree`. */
bool yaml_tree_parse(const Text *text, json_t **tree, Error *error);
