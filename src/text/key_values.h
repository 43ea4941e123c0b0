/*
 * Numbers under names, as people type, print or paste them: INI files, "fx = 525  fy = 525",
 * "Fx,525", a matrix under a title, or a table with a title for each column.
 */
#pragma once

#include <jansson.h>

#include "base/error.h"

/*
 * Gives an object, which the caller releases whatever the result. Each heading becomes a nested
 * object, and a repeated key starts a new one; reading stops after 65536 repeats. This fails only
 * when memory runs out: node_number refuses a value that breaks the grammar, and names its line.
 */
bool key_values_parse(const char *text, json_t **tree, Error *error);
