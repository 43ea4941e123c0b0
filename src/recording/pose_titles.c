#include "recording/pose_titles.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/words.h"

static const struct {
    const char *names;
    bool is_time;
    double per_base_unit;
} units[] = {{"m|metres|meters", false, 1},
             {"cm", false, 100},
             {"mm|millimetres|millimeters", false, 1000},
             {"s|sec|secs|seconds", true, 1},
             {"ms|msec|millis|milliseconds", true, 1e3},
             {"us|usec|micros|microseconds|\xC2\xB5s", true, 1e6},
             {"ns|nsec|nsecs|nanos|nanosec|nanoseconds", true, 1e9}};

/* "p_RS_R_x [mm]" is "prsrx" and a unit. */
typedef struct {
    char letters[64];
    int unit; /* its row above, or ABSENT */
} Title;

static Title read_title(char *text)
{
    Title title = {.unit = ABSENT};
    size_t length = 0;
    bool in_brackets = false;
    for (char *word = text, *end; *word; word = end) {
        in_brackets |= strchr("([", *word) != NULL;
        for (end = word; isalnum((unsigned char)*end) || (unsigned char)*end > 127; end++)
            *end = (char)tolower((unsigned char)*end);
        if (end == word) {
            end++;
            continue;
        }
        char token[sizeof title.letters];
        snprintf(token, sizeof token, "%.*s", (int)(end - word), word);
        bool is_last = in_brackets || end[strspn(end, " \"')]")] == '\0', is_unit = false;
        for (size_t i = 0; is_last && i < COUNT_OF(units); i++) {
            if (words_match(token, units[i].names)) {
                title.unit = (int)i;
                is_unit = true;
            }
        }
        if (!is_unit && !in_brackets && length + strlen(token) < sizeof title.letters)
            length += (size_t)sprintf(title.letters + length, "%s", token);
    }
    return title;
}

/* 0 to 3 for x, y, z and w at the end of a title or at its start, else ABSENT. */
static int axis_of(const char *letters)
{
    static const char axes[] = "xyzw";
    const char *axis = *letters ? strchr(axes, letters[strlen(letters) - 1]) : NULL;
    axis = axis || !*letters ? axis : strchr(axes, *letters);
    return axis ? (int)(axis - axes) : ABSENT;
}

static int kind_of(Title title, const PoseTitles *so_far)
{
    const char *letters = title.letters;
    int axis = axis_of(letters);
    bool is_clock = title.unit != ABSENT && units[title.unit].is_time;
    if (words_match(letters, "frame|index|id|frameid|frameindex|idx"))
        return FRAME;
    if (words_match(letters, "t|ts") || strstr(letters, "time") || strstr(letters, "stamp") ||
        (is_clock && !*letters)) {
        bool is_rest = is_clock && units[title.unit].per_base_unit == 1e9 &&
                       so_far->per_second == 1 && so_far->columns[TIME] != ABSENT &&
                       so_far->columns[TIME] == so_far->count - 1;
        return is_rest ? NANOSECONDS : TIME;
    }
    if (words_match(letters, "q0|q1|q2|q3") && (letters[1] == '0' || so_far->is_numbered))
        return letters[1] == '0' ? QW : QX + letters[1] - '1';
    if (axis == ABSENT)
        return ABSENT;
    /* In "x y z w x y z", what follows the position is the quaternion. */
    bool is_bare = !letters[1];
    if (*letters == 'q' || strstr(letters, "quat") || strstr(letters, "ori") ||
        strstr(letters, "rot") || words_match(letters, "rx|ry|rz|rw|ox|oy|oz|ow|w") ||
        (is_bare && so_far->columns[TX + axis] != ABSENT))
        return QX + axis;
    bool is_place = is_bare || strchr("pt", *letters) || strstr(letters, "pos") ||
                    strstr(letters, "trans") || strstr(letters, "loc");
    return is_place && axis < 3 ? TX + axis : ABSENT;
}

static void add_title(PoseTitles *titles, char *text)
{
    Title title = read_title(text);
    titles->has_angles |= strstr(title.letters, "pitch") != NULL;
    int kind = strstr(title.letters, "yaw") ? ABSENT : kind_of(title, titles);
    if (kind != ABSENT && titles->columns[kind] == ABSENT) {
        titles->columns[kind] = titles->count;
        titles->known += kind <= QW;
        titles->is_numbered |= strcmp(title.letters, "q0") == 0;
        if (title.unit != ABSENT && (units[title.unit].is_time ? kind == TIME : kind <= TZ))
            *(kind == TIME ? &titles->per_second : &titles->per_metre) =
                units[title.unit].per_base_unit;
    }
    titles->count++;
}

/* The end of the title at `text`. Among titles parted by spaces, a bracket belongs to the last. */
static char *end_of_title(char *text, const char *separators)
{
    char *end = text + strcspn(text, separators);
    for (char *next; *end == ' ' && *(next = end + strspn(end, " ")) && strchr("([", *next);)
        end = next + strcspn(next, separators);
    return end;
}

PoseTitles pose_titles_read(char *line)
{
    PoseTitles titles = {.per_metre = 1, .per_second = 1};
    for (int kind = 0; kind < COLUMN_KINDS; kind++)
        titles.columns[kind] = ABSENT;
    char *colon = strrchr(line, ':'); /* as in "# format: time x y z ..." */
    line = colon ? colon + 1 : line + strspn(line, " \t\"#/%");
    const char *separators = strpbrk(line, ",;") ? ",;" : strchr(line, '\t') ? "\t" : " ";
    for (bool is_last = false; !is_last;) {
        line += strspn(line, " \t");
        char *end = end_of_title(line, separators);
        is_last = !*end;
        *end = '\0';
        if (line[strspn(line, " \t\"[]")])
            add_title(&titles, line);
        line = end + 1;
    }
    titles.has_angles |= titles.known == 6 && titles.columns[QW] == ABSENT;
    return titles;
}
