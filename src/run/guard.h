/*
 * Stands between every output of a run and the files that it must not replace: the run's inputs,
 * its other outputs, and images. Files are told by what they are, not by how a path spells them.
 */
#pragma once

#include "base/memory.h"
#include "base/path.h"

typedef enum { ROLE_CLOUD, ROLE_LISTED_CLOUD, ROLE_PREVIEW, ROLE_STAGE } OutputRole;

/* Empty when zeroed. */
typedef struct {
    const char **inputs; /* borrowed */
    size_t input_count, identified_count;
    void *identities; /* a search tree, made only once an output is found to exist */
    uint64_t *claims; /* an open table of the hashes of the outputs' real paths */
    size_t claim_count, claim_capacity;
    Path last_folder, last_real_folder;
} Guard;

/* `path` may be NULL. A folder stands for the calibration files in it. */
bool guard_add_input(Guard *guard, const char *path, Error *error);
/* Gives back the paths of all inputs but the first `kept`. */
void guard_forget_inputs(Guard *guard, size_t kept);
/* Claims a file for one output. `is_taken` comes out true if another has it already. */
bool guard_claim(Guard *guard, const char *path, bool *is_taken, Error *error);
/* Fails if writing to `path` (or NULL) would destroy an input or what it may not replace. */
bool guard_check(Guard *guard, const char *path, OutputRole role, Error *error);
void guard_free(Guard *guard);
