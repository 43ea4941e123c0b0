/*
 * A line of titles is split in several ways, because separators vary and comments mix prose with
 * titles. Each title is reduced to its letters and its unit, and classified by keywords. The split
 * that best fits the rows below wins.
 */
#include "pose/titles.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "text/table.h"
#include "text/words.h"

static const struct {
    const char *names;
    double per_metre, per_second;
} units[] = {{"m|metre|meter|metres|meters", .per_metre = 1},
             {CENTIMETRE_WORDS, .per_metre = 100},
             {MILLIMETRE_WORDS, .per_metre = 1000},
             {"s|sec|secs|seconds", .per_second = 1},
             {"ms|msec|millis|milliseconds", .per_second = 1e3},
             {"us|usec|micros|microseconds|\xC2\xB5s", .per_second = 1e6},
             {"ns|nsec|nsecs|nanos|nanosec|nanoseconds", .per_second = 1e9}};

/* One parsed title: "p_RS_R_x [mm]" has the letters "prsrx", the last word "x" and the unit mm. */
typedef struct {
    char letters[64];
    char last_word[64];
    double per_metre, per_second; /* its unit; 0 unless it names one of that kind */
    bool has_other_unit;          /* its brackets hold a word that is not in `units` */
} Title;

static Title read_title(char *text)
{
    Title title = {0};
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
                title.per_metre = units[i].per_metre;
                title.per_second = units[i].per_second;
                is_unit = true;
            }
        }
        title.has_other_unit |= in_brackets && !is_unit;
        if (!is_unit && !in_brackets && length + strlen(token) < sizeof title.letters) {
            length += (size_t)sprintf(title.letters + length, "%s", token);
            memcpy(title.last_word, token, sizeof token);
        }
    }
    return title;
}

/* 0 to 3 for x, y, z and w at the end of a title or at its start, else ABSENT. */
static int axis_of(const char *letters)
{
    static const char axes[] = "xyzw";
    if (!*letters)
        return ABSENT;
    const char *axis = strchr(axes, letters[strlen(letters) - 1]);
    axis = axis ? axis : strchr(axes, *letters);
    return axis ? (int)(axis - axes) : ABSENT;
}

static int camera_kind_of(const char *letters)
{
    static const char *const names[COLUMN_KINDS - CAMERA_COLUMN] = {
        "fx|k00|flx|focalx|focallengthx",
        "fy|k11|fly|focaly|focallengthy",
        "cx|k02|ppx|principalpointx",
        "cy|k12|ppy|principalpointy",
        "width|imagewidth",
        "height|imageheight",
        "k1",
        "k2",
        "p1",
        "p2",
        "k3"};
    for (int i = 0; i < COLUMN_KINDS - CAMERA_COLUMN; i++)
        if (words_match(letters, names[i]))
            return CAMERA_COLUMN + i;
    return ABSENT;
}

bool title_names_images(const char *letters)
{
    return words_contain(letters, "name|file|path") ||
           words_match(letters, "image|images|img|rgb|color|depth");
}

bool title_names_camera(const char *letters)
{
    return words_contain(letters, "intrin|cameramat|focal|fov|skew|distort|distco|depthscale") ||
           words_match(letters, "k|ks|mtx|dist|fx|fy|cx|cy|flx|fly|ppx|ppy|k00|k1|k4|d0|d1");
}

static int kind_of(Title title, const PoseTitles *so_far)
{
    const char *letters = title.letters;
    int axis = axis_of(letters);
    if (words_match(letters,
                    "frame|index|id|frameid|frameindex|idx|frameidx|framenumber|framenum|frameno"))
        return FRAME;
    if (words_match(letters, "t|ts") || words_contain(letters, "time|stamp") ||
        (title.per_second > 0 && !*letters)) {
        /* In "sec,nsec", the second column is the fraction of the first. */
        bool is_fraction = title.per_second == 1e9 && so_far->per_second == 1 &&
                           so_far->columns[TIME] != ABSENT &&
                           so_far->columns[TIME] == so_far->count - 1;
        return is_fraction ? NANOSECONDS : TIME;
    }
    if (camera_kind_of(letters) != ABSENT)
        return ABSENT;
    if (words_match(letters, "q0|q1|q2|q3") && (letters[1] == '0' || so_far->has_q0_to_q3))
        return letters[1] == '0' ? QW : QX + letters[1] - '1';
    /* EuRoC's v_RS_R_x is a velocity, and b_w_RS_S_x a bias. */
    if (axis == ABSENT || starts_with(letters, "vrs") ||
        (*letters == 'b' && strstr(letters, "rss")) ||
        words_contain(letters, "veloc|velx|vely|velz|acc|rate|gyro|twist|bias|cov|qual|euler"))
        return ABSENT;
    /* In "x y z w x y z", the second x, y and z belong to the quaternion. */
    bool follows_position = !letters[1] && so_far->columns[TX + axis] != ABSENT &&
                            (so_far->is_sure[TX + axis] || so_far->columns[QW] != ABSENT);
    if (*letters == 'q' || words_match(title.last_word, "qx|qy|qz|qw") ||
        words_contain(letters, "quat|ori|rot|rvec") ||
        words_match(letters, "rx|ry|rz|rw|ox|oy|oz|ow|w") || follows_position)
        return QX + axis;
    bool is_position = words_match(title.last_word, "x|y|z|tx|ty|tz|px|py|pz") ||
                       strchr("pt", *letters) || words_contain(letters, "pos|trans|loc");
    return is_position && axis < 3 ? TX + axis : ABSENT;
}

/* True for an unambiguous title, which displaces a doubtful one: qx beats rx, x beats foo_x. */
static bool is_sure(const Title *title, int kind)
{
    if (kind >= QX)
        return kind > QW || *title->letters == 'q' || *title->last_word == 'q' ||
               words_contain(title->letters, "quat|orient");
    return strlen(title->letters) == 1 || words_match(title->letters, "tx|ty|tz|px|py|pz") ||
           words_contain(title->letters, "pos|trans|loc");
}

static void add_title(PoseTitles *titles, Title title, bool skips_prose)
{
    titles->has_angles |= strstr(title.letters, "pitch") != NULL;
    int kind = strstr(title.letters, "yaw") ? ABSENT : kind_of(title, titles);
    bool is_new = kind != ABSENT && titles->columns[kind] == ABSENT;
    bool is_rival = kind != ABSENT && kind <= QW && !is_new && !skips_prose;
    bool wins = is_new || (is_rival && is_sure(&title, kind) && !titles->is_sure[kind]);
    titles->has_q4 |= strcmp(title.letters, "q4") == 0;
    titles->has_ties |= is_rival && is_sure(&title, kind) == titles->is_sure[kind];
    titles->has_unused_unit |=
        wins ? kind <= TZ && title.has_other_unit : kind == ABSENT && title.per_metre > 1;
    if (wins) {
        titles->columns[kind] = titles->count;
        titles->is_sure[kind] = is_sure(&title, kind);
        titles->known += is_new && kind <= QW;
        titles->has_q0_to_q3 |= strcmp(title.letters, "q0") == 0;
        if (kind == QX)
            titles->has_rotation_vector = words_contain(title.letters, "rvec|rotvec");
        if (kind == TIME && title.per_second > 0)
            titles->per_second = title.per_second;
        if (kind <= TZ && title.per_metre > 0) {
            titles->has_mixed_units |= titles->has_unit && titles->per_metre != title.per_metre;
            titles->has_unit = true;
            titles->per_metre = title.per_metre;
        }
    }
    titles->count += is_new || !skips_prose;
}

/* The length of a title without the digits that end it. */
static size_t stem_length(const char *letters)
{
    size_t length = strlen(letters);
    while (length > 0 && isdigit((unsigned char)letters[length - 1]))
        length--;
    return length;
}

/*
 * Places numbered titles in a matrix that is `side` wide: by row and column, as r00 to r22 and r11
 * to r33 are, or else by rows, as m0 to m15 are. False unless they fill it.
 */
static bool place_entries(const int *numbers, const int *columns, int count, int side, int *matrix)
{
    int least = numbers[0];
    for (int i = 1; i < count; i++)
        least = numbers[i] < least ? numbers[i] : least;
    for (int base = 10, pass = 0; pass < 2; pass++, base = side) {
        unsigned filled = 0;
        for (int i = 0; i < count; i++) {
            int row = (numbers[i] - least) / base, column = (numbers[i] - least) % base;
            if (row >= count / side || column >= side)
                break;
            filled |= 1U << (row * side + column);
            matrix[4 * row + column] = columns[i];
        }
        if (filled == (1U << count) - 1)
            return true;
    }
    return false;
}

/* Takes the titles that share the stem of the one at `first`, if they are a pose's matrix. */
static bool take_matrix(PoseTitles *titles, const Title *all, int total, int first)
{
    const char *stem = all[first].letters;
    size_t length = stem_length(stem);
    int numbers[TEXT_FIELDS_MAX], columns[TEXT_FIELDS_MAX], count = 0;
    if (length == 0 || !stem[length] || (length == 1 && *stem == 'k') ||
        words_contain(stem, "intr|cov|cameramat|joint"))
        return false;
    for (int i = 0; i < total; i++) {
        const char *letters = all[i].letters;
        if (strncmp(letters, stem, length) != 0 || stem_length(letters) != length ||
            !letters[length] || strlen(letters + length) > 2)
            continue;
        numbers[count] = (int)strtol(letters + length, NULL, 10);
        columns[count++] = i;
    }
    int matrix[16] = {0, 0, 0, titles->columns[TX], 0,      0,      0,      titles->columns[TY],
                      0, 0, 0, titles->columns[TZ], ABSENT, ABSENT, ABSENT, ABSENT};
    if ((count != 9 && count != 12 && count != 16) || columns[0] != first ||
        !place_entries(numbers, columns, count, count == 9 ? 3 : 4, matrix) ||
        matrix[3] == ABSENT || matrix[7] == ABSENT || matrix[11] == ABSENT)
        return false;
    if (titles->columns[MATRIX] != ABSENT) {
        titles->has_two_matrices = true;
        return true;
    }
    memcpy(titles->columns + MATRIX, matrix, sizeof matrix);
    if (count != 9) {
        titles->has_unit = all[matrix[3]].per_metre > 0;
        titles->per_metre = titles->has_unit ? all[matrix[3]].per_metre : 1;
    }
    return true;
}

/* Looks for what only several titles together show: a matrix, and a camera. */
static void add_groups(PoseTitles *titles, const Title *all, int total)
{
    bool has_matrix = false;
    for (int i = 0; titles->known < 7 && i < total; i++)
        has_matrix |= take_matrix(titles, all, total, i);
    if (has_matrix) {
        titles->known = 7;
        titles->has_ties = titles->has_rotation_vector = false;
        for (int kind = TX; kind <= QW; kind++)
            titles->columns[kind] = ABSENT;
    }
    const int *camera = titles->columns + CAMERA_COLUMN;
    bool has_more = false;
    for (int i = 0; i < total; i++) {
        int kind = camera_kind_of(all[i].letters);
        if (kind != ABSENT)
            titles->columns[kind] = i;
        has_more |= kind == ABSENT && title_names_camera(all[i].letters);
        if (titles->name_column == ABSENT && title_names_images(all[i].letters))
            titles->name_column = i;
    }
    int found = 0;
    for (int i = 0; i < 4; i++)
        found += camera[i] != ABSENT;
    /* fx and fy alone may be forces. */
    titles->has_unread_camera = found == 3 || (found == 4 && has_more);
    for (int kind = CAMERA_COLUMN; (found < 4 || has_more) && kind < COLUMN_KINDS; kind++)
        titles->columns[kind] = ABSENT;
}

/* The end of the title at `text`. Even if spaces separate titles, "x [mm]" stays one title. */
static char *end_of_title(char *text, const char *separators)
{
    char *end = text + strcspn(text, separators);
    while (*end == ' ' && strspn(end + strspn(end, " "), "([")) {
        end += strspn(end, " ");
        end += strcspn(end, separators);
    }
    return end;
}

typedef struct {
    const char *separators;
    bool after_colon; /* as in "# format: time x y z ..." */
    bool skips_prose; /* as in "# time, position (x y z), quaternion (w x y z)" */
    bool has_index;   /* pandas leaves the title of its index column empty */
} Splitting;

PoseTitles pose_titles_none(void)
{
    PoseTitles titles = {.per_metre = 1, .per_second = 1, .name_column = ABSENT};
    for (int kind = 0; kind < COLUMN_KINDS; kind++)
        titles.columns[kind] = ABSENT;
    return titles;
}

static PoseTitles split_titles(const char *text, Splitting how)
{
    PoseTitles titles = pose_titles_none();
    Title all[TEXT_FIELDS_MAX];
    int total = 0;
    char copy[8192], *line = copy;
    const char *colon = how.after_colon ? strchr(text, ':') : NULL;
    snprintf(copy, sizeof copy, "%s", colon ? colon + 1 : text + strspn(text, " \t\"#/%"));
    if (how.has_index && (*line == ',' || *line == ';'))
        all[total++] = (Title){0};
    titles.count = total;
    for (bool is_last = false; !is_last;) {
        line += strspn(line, " \t");
        char *end = how.skips_prose ? line + strcspn(line, how.separators)
                                    : end_of_title(line, how.separators);
        is_last = !*end;
        *end = '\0';
        if (line[strspn(line, " \t\"[]")]) {
            Title title = read_title(line);
            add_title(&titles, title, how.skips_prose);
            if (!how.skips_prose && total < TEXT_FIELDS_MAX)
                all[total++] = title;
        }
        line = end + 1;
    }
    titles.has_rotation_vector &= titles.known == 6 && titles.columns[QW] == ABSENT;
    titles.known += titles.has_rotation_vector;
    add_groups(&titles, all, total);
    if (how.has_index && total && !*all->letters && titles.columns[FRAME] == ABSENT &&
        titles.name_column == ABSENT)
        titles.columns[FRAME] = 0;
    /* The rotation is angles if there is a position, no qw, and "pitch" or three rotation axes. */
    titles.has_angles = titles.known >= 3 && titles.known < 7 && titles.columns[QW] == ABSENT &&
                        (titles.has_angles || titles.known == 6);
    return titles;
}

bool pose_titles_fit(const PoseTitles *titles, int width)
{
    bool fit = titles->known == 7 && titles->count >= width;
    for (int kind = 0; kind < CAMERA_COLUMN; kind++)
        fit &= titles->columns[kind] < width;
    return fit;
}

PoseTitles pose_titles_read(const char *line, int width)
{
    static const Splitting splittings[] = {
        {",;\t", .after_colon = true}, {",;\t ", .after_colon = true},
        {.separators = ",;\t"},        {.separators = ",;\t "},
        {",;", .has_index = true},     {",;\t ()[]:", .skips_prose = true}};
    /* Each weight exceeds the most that the lesser terms can add: 2 * 7 + 1, and 1. */
    enum { FIT_WEIGHT = 32, KNOWN_WEIGHT = 2 };
    PoseTitles best = {0};
    int best_score = -1;
    for (size_t i = 0; i < COUNT_OF(splittings); i++) {
        PoseTitles titles = split_titles(line, splittings[i]);
        int score = FIT_WEIGHT * pose_titles_fit(&titles, width) + KNOWN_WEIGHT * titles.known +
                    (titles.count == width);
        if (score > best_score) {
            best = titles;
            best_score = score;
        }
    }
    return best;
}
