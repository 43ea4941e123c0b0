#include "base/profile.h"

#include <string.h>

#include "base/clock.h"

void profile_add(Profile *profile, ProfileStage stage)
{
    for (ProfileStage *known = profile->stages; known < profile->stages + profile->count; known++) {
        if (strcmp(known->name, stage.name) == 0) {
            known->seconds += stage.seconds;
            known->calls += stage.calls;
            return;
        }
    }
    if (profile->count < PROFILE_STAGES_MAX)
        profile->stages[profile->count++] = stage;
}

double profile_lap(Profile *profile, const char *name, double start)
{
    double now = clock_seconds();
    profile_add(profile, (ProfileStage){.name = name, .seconds = now - start, .calls = 1});
    return now;
}

void profile_merge(Profile *profile, const Profile *other)
{
    for (int i = 0; i < other->count; i++)
        profile_add(profile, other->stages[i]);
}
