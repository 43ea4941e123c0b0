/* Stops two outputs of a run from sharing a file. Paths are compared with their links followed. */
#pragma once

#include "base/path.h"

/* A list on a pipe has no end, so its claims may be forgotten after this many more lines. */
enum { CLAIMED_LINES_MIN = 1 << 15 };

/* Who asks for a file. A zeroed claim never expires, and no other output may use its path. */
typedef struct {
    size_t line;    /* of a list on a pipe, from 1 */
    uint64_t input; /* a hash of the input that the name was derived from; 0 if the line gave it */
    bool is_weak;   /* that input is missing, so a corrected line may take the name */
} Claimant;

typedef enum {
    CLAIM_NEW,
    CLAIM_REPEATED, /* an earlier line had the file, and this one may replace it */
    CLAIM_REFUSED
} ClaimResult;

/* Empty when zeroed. */
typedef struct {
    struct Claim *slots; /* a hash table with open addressing */
    size_t count, capacity;
    Path last_folder, last_real_folder; /* caches the last folder resolved */
} Claims;

bool claims_add(Claims *claims, const char *path, Claimant claimant, ClaimResult *result,
                Error *error);
/* Fails with a usage error if two of a run's lone outputs, of which each may be NULL, are one. */
bool claims_check_distinct(const char *const *paths, size_t count, Error *error);
void claims_free(Claims *claims);
