#include "base/words.h"

#include <string.h>
#include <strings.h>

#include "base/path.h"

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool starts_with_one(const char *text, const char *choices, bool must_end)
{
    for (size_t length; (length = strcspn(choices, "|")); choices += *choices == '|') {
        if (strncasecmp(text, choices, length) == 0 && (!must_end || text[length] == '\0'))
            return true;
        choices += length;
    }
    return false;
}

bool words_match(const char *text, const char *choices)
{
    return starts_with_one(text, choices, true);
}

bool words_within(const char *text, const char *choices)
{
    for (; *text; text++)
        if (starts_with_one(text, choices, false))
            return true;
    return false;
}

bool words_match_suffix(const char *path, const char *choices)
{
    const char *suffix = path_suffix(path);
    return *suffix && words_match(suffix + 1, choices);
}
