/* Time by stage, for --profile. Empty when zeroed. */
#pragma once

#include <stdbool.h>

enum { PROFILE_STAGES_MAX = 160 }; /* more than all kernels and host stages together */

typedef struct {
    const char *name; /* static */
    bool on_device;   /* measured by OpenCL events, not by the host's clock */
    double seconds;
    long calls;
} ProfileStage;

typedef struct {
    ProfileStage stages[PROFILE_STAGES_MAX];
    int count;
} Profile;

/* Adds to the stage of that name. */
void profile_add(Profile *profile, ProfileStage stage);
/* Adds the host time elapsed since `start`, and returns the current time. */
double profile_lap(Profile *profile, const char *name, double start);
void profile_merge(Profile *profile, const Profile *other);
