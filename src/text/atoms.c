#include "text/atoms.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "text/number.h"
#include "text/words.h"

#define PADDING " ()[]{}\"'"
#define SIGNS "=:,;|"

bool atom_next(const char *at, Atom *atom)
{
    size_t gap = strspn(at, PADDING SIGNS "\t");
    const char *start = at + gap;
    int length = (int)strcspn(start, PADDING SIGNS "\t#");
    if (length == 0 || *start == '%' || starts_with(start, "//"))
        return false;
    *atom = (Atom){.end = start + length, .starts_row = memchr(at, '[', gap) != NULL};
    snprintf(atom->text, sizeof atom->text, "%.*s", length < ATOM_SIZE ? length : ATOM_SIZE, start);
    char follower = atom->end[strspn(atom->end, " \t)]\"'")];
    atom->is_assigned = follower == '=' || follower == ':';
    atom->has_sign = (follower && strchr(SIGNS, follower)) || *atom->end == '\t';

    char copy[ATOM_SIZE], *second = copy;
    memcpy(copy, atom->text, sizeof copy);
    char *unit = copy + strspn(copy, "0123456789+-.eE");
    if (words_match(unit, "f|px|deg|rad|°"))
        *unit = '\0';
    if (!atom->is_assigned && number_parse(strsep(&second, "x"), &atom->numbers[0]))
        atom->count = !second ? 1 : number_parse(second, &atom->numbers[1]) ? 2 : 0;
    return true;
}

void atom_join_words(Atom *atom)
{
    Atom next;
    while (!atom->has_sign && atom_next(atom->end, &next) && !next.count &&
           !atom_is_typeset(&next)) {
        char joined[2 * ATOM_SIZE];
        snprintf(joined, sizeof joined, "%s %s", atom->text, next.text);
        *atom = next;
        snprintf(atom->text, sizeof atom->text, "%.*s", ATOM_SIZE - 1, joined);
    }
}

static const char *skip_symbols(const char *text)
{
    while ((unsigned char)*text > 127)
        text++;
    return text;
}

static bool starts_like_number(const char *text)
{
    return isdigit((unsigned char)text[strspn(text, "+-.")]);
}

bool atom_is_typeset(const Atom *atom)
{
    const char *rest = skip_symbols(atom->text);
    return rest > atom->text && starts_like_number(rest);
}

bool atom_is_times(const Atom *atom)
{
    Atom next;
    return words_match(atom->text, "x|×") && !atom->has_sign && atom_next(atom->end, &next) &&
           next.count == 1 && !(atom_next(next.end, &next) && words_match(next.text, "y"));
}

bool atom_spoils_numbers(const Atom *atom, bool follows_number)
{
    Atom next;
    const char *rest = skip_symbols(atom->text);
    if (!*rest || words_match(rest, "-"))
        return atom_next(atom->end, &next) && next.count > 0;
    return starts_like_number(rest) || words_match(rest, ".T|nan|inf") ||
           (follows_number && strchr("*/+-^", *rest));
}

void cells_split(Cells *cells, const char *at, const char *stop, const char *separators)
{
    cells->count = cells->filled = cells->numbers = 0;
    for (int i = 0; at < stop && i < CELLS_MAX; i++) {
        at += strspn(at, *separators == '\t' ? PADDING : PADDING "\t");
        const char *end = at + strcspn(at, separators);
        int length = at < stop ? (int)((end < stop ? end : stop) - at) : 0;
        while (length > 0 && strchr(PADDING "\t", at[length - 1]))
            length--;
        snprintf(cells->texts[i], ATOM_SIZE, "%.*s", length, at);
        cells->numbers += number_parse(cells->texts[i], &(double){0});
        cells->filled += length > 0;
        cells->count = length > 0 ? i + 1 : cells->count;
        at = end + 1;
    }
}
