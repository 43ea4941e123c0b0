/*
 * An output replaces only an empty file or one of its own kind, and never one of the run's inputs.
 * Inputs are compared by inode, so links and other spellings of a path are caught.
 */
#pragma once

#include "cloud/format.h"

typedef enum {
    ROLE_CLOUD,
    /* A cloud from saved files. The only PLY that it replaces is another such, as the first file of
     * `-o *.ply` is not meant to be the output. */
    ROLE_DERIVED,
    ROLE_PREVIEW,
    ROLE_POSES,
    ROLE_STAGE,
    ROLE_TEXTURE,
    ROLE_MATERIAL
} OutputRole;

/* Empty when zeroed. It owns its arrays and its trees, but not the inputs' paths. */
typedef struct {
    const char **inputs;                  /* borrowed */
    size_t input_count, identified_count; /* the second counts those added to the trees */
    size_t lasting_count; /* how many of them guard_forget_inputs keeps, if `forgets` */
    bool forgets;
    /* tsearch trees of the inputs' inodes, built only once an output exists: */
    void *identities, *passing_identities;
} Guard;

/* `path` may be NULL. A folder stands for the calibration files in it. */
bool guard_add_input(Guard *guard, const char *path, Error *error);
/* Forgets the inputs that were added since the first call, so that their paths can be freed. */
void guard_forget_inputs(Guard *guard);
/* Fails if writing to `path` would destroy an input, or a file of another kind. NULL passes. */
bool guard_check(Guard *guard, const char *path, OutputRole role, Error *error);
/* The same for a cloud's file, and for the side files of its texture. */
bool guard_check_cloud(Guard *guard, const char *path, const CloudStyle *style, OutputRole role,
                       Error *error);
void guard_free(Guard *guard);
