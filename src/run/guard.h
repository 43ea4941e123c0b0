/*
 * Stops an output from replacing one of the run's inputs, another of its outputs, or an image.
 * Files are compared by inode or real path, so links and other spellings of a path are caught.
 */
#pragma once

#include "base/memory.h"
#include "base/path.h"

typedef enum { ROLE_CLOUD, ROLE_LISTED_CLOUD, ROLE_PREVIEW, ROLE_POSES, ROLE_STAGE } OutputRole;

/* Empty when zeroed. It owns its arrays and its tree, but not the inputs' paths. */
typedef struct {
    const char **inputs;                  /* borrowed */
    size_t input_count, identified_count; /* the second counts those added to `identities` */
    void *identities; /* a tsearch tree of the inputs' inodes, built only once an output exists */
    uint64_t *claims; /* an open-addressing hash set of the outputs' real paths; 0 is empty */
    size_t claim_count, claim_capacity;
    Path last_folder, last_real_folder; /* caches the last folder resolved */
} Guard;

/* `path` may be NULL. A folder stands for the calibration files in it. */
bool guard_add_input(Guard *guard, const char *path, Error *error);
/* Stops borrowing the paths of all inputs but the first `kept`, so they can be freed. */
void guard_forget_inputs(Guard *guard, size_t kept);
/* Reserves a file for one output. Sets `is_taken` if another output already has it. */
bool guard_claim(Guard *guard, const char *path, bool *is_taken, Error *error);
/* Fails if writing to `path` would destroy an input or another protected file. NULL passes. */
bool guard_check(Guard *guard, const char *path, OutputRole role, Error *error);
void guard_free(Guard *guard);
