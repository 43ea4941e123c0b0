/* Reads a whole PLY cloud or mesh, whoever wrote it. */
#pragma once

#include "cloud/ply_header.h"
#include "cloud/saved.h"

/*
 * Fills a zeroed `saved`; call saved_free whatever the result. A NUL must follow the content, whose
 * storage `saved` may take over. Messages name the file as `label`. What is left out gets a note,
 * and coordinates that floats cannot hold get a doubt.
 */
bool ply_read(Bytes *content, const char *label, SavedCloud *saved, Notes *notes, Error *error);
