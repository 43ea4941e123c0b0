#include "guard/claims.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "text/words.h"

typedef struct Claim {
    uint64_t file; /* a hash of its real path; 0 marks an empty slot */
    Claimant claimant;
} Claim;

/* As realpath, but the last parts of the path need not exist yet. */
static bool resolve_folder(const char *folder, Path *real, Error *error)
{
    if (realpath(folder, real->text))
        return true;
    Path parts, longer;
    if (!path_format(&parts, error, "%s", folder))
        return false;
    if (!realpath(*folder == '/' ? "/" : ".", real->text))
        *real = (Path){"."};
    for (char *rest = parts.text, *name; (name = strsep(&rest, "/"));) {
        if (!*name || strcmp(name, ".") == 0)
            continue;
        if (strcmp(name, "..") == 0)
            longer = path_folder(real->text);
        else if (!path_join(&longer, real->text, name, error))
            return false;
        if (!realpath(longer.text, real->text))
            *real = longer;
    }
    return true;
}

static Claim *slot_for(Claim *slots, size_t capacity, uint64_t file)
{
    size_t at = (file ^ file >> 32) % capacity;
    while (slots[at].file && slots[at].file != file)
        at = (at + 1) % capacity;
    return &slots[at];
}

static bool still_holds(const Claim *claim, size_t line)
{
    size_t since = claim->claimant.line;
    return claim->file && (since == 0 || since + CLAIMED_LINES_MIN >= line);
}

/* The table is made anew when half full, which keeps the linear probes short. */
static bool make_room(Claims *claims, size_t line, Error *error)
{
    if (2 * claims->count < claims->capacity)
        return true;
    enum { FIRST_CAPACITY = 1023 }; /* any size works; this holds about 500 outputs */
    size_t count = 0;
    for (size_t i = 0; i < claims->capacity; i++)
        count += still_holds(&claims->slots[i], line);
    size_t capacity = 3 * count + FIRST_CAPACITY;
    Claim *slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return fail_memory(error);
    for (size_t i = 0; i < claims->capacity; i++)
        if (still_holds(&claims->slots[i], line))
            *slot_for(slots, capacity, claims->slots[i].file) = claims->slots[i];
    free(claims->slots);
    claims->slots = slots;
    claims->count = count;
    claims->capacity = capacity;
    return true;
}

/* A piped list may name an output again, but two inputs whose names give one output may not. */
static bool may_repeat(Claimant earlier, Claimant later)
{
    return earlier.line && later.line &&
           (earlier.is_weak || later.input == 0 || later.input == earlier.input);
}

/* Hard links need no check: an output is renamed into place, which leaves other links intact. */
bool claims_add(Claims *claims, const char *path, Claimant claimant, ClaimResult *result,
                Error *error)
{
    Path target, real;
    int descriptor;
    struct stat old;
    *result = CLAIM_NEW;
    if (!path_follow_links(path_is_stdio(path) ? "/dev/stdout" : path, &target, &descriptor) ||
        (starts_with(target.text, "/dev/") && stat(target.text, &old) == 0 && S_ISCHR(old.st_mode)))
        return true; /* it cannot be written at all, or is a shared device like /dev/null */
    Path folder = path_folder(target.text);
    if (strcmp(folder.text, claims->last_folder.text) != 0) {
        if (!resolve_folder(folder.text, &real, error))
            return false;
        claims->last_folder = folder;
        claims->last_real_folder = real;
    }
    if (!path_join(&real, claims->last_real_folder.text, path_name(target.text), error) ||
        !make_room(claims, claimant.line, error))
        return false;
    uint64_t file = hash_text(0, real.text) | 1;
    Claim *claim = slot_for(claims->slots, claims->capacity, file);
    if (claim->file)
        *result = may_repeat(claim->claimant, claimant) ? CLAIM_REPEATED : CLAIM_REFUSED;
    claims->count += *result == CLAIM_NEW;
    if (*result != CLAIM_REFUSED)
        *claim = (Claim){file, claimant};
    return true;
}

bool claims_check_distinct(const char *const *paths, size_t count, Error *error)
{
    Claims claims = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ClaimResult result = CLAIM_NEW;
        ok =
            (!paths[i] || claims_add(&claims, paths[i], (Claimant){0}, &result, error)) &&
            (result == CLAIM_NEW ||
             fail_usage(error, "%s: the cloud, the preview and --json need a file each", paths[i]));
    }
    claims_free(&claims);
    return ok;
}

void claims_free(Claims *claims)
{
    free(claims->slots);
}
