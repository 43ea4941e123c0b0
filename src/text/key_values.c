/*
 * The grammar of typed text, which rgbd2ply-formats(5) states too:
 *
 *     line    = "[" heading "]" | table | (name value?)*
 *     name    = words
 *     value   = number+ | sign words
 *     table   = a line of names above rows of values | names "=" as many numbers
 *
 * atoms.h says what a sign, a word and a number are. Numbers go on over the following lines, which
 * is how a matrix is written. A name without a value is a heading. mm or cm after a value joins its
 * name, and other words that end the line are a remark.
 *
 * A file may hold much that no reader needs, so the parser refuses nothing itself. Whatever stands
 * among the numbers and is none is kept as text with its line, and a reader that needs it fails.
 */
#include "text/key_values.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "text/atoms.h"
#include "text/document.h"
#include "text/paste.h"
#include "text/words.h"

enum { SECTIONS_MAX = 1 << 16 };

typedef struct {
    json_t *root, *top, *section; /* `section` is `top` or lies in it; `top` may be the root */
    int line;
    size_t indent, top_indent, name_indent;
    char name[ATOM_SIZE]; /* it waits to become a key or a heading */
    bool name_is_bracketed;
    char key[ATOM_SIZE]; /* of `values` */
    json_t *values;
    bool has_rows; /* the values form a matrix, which is stored as a nested list */
    size_t numbered_sections;
    bool has_failed;
} Parser;

static void put(Parser *parser, json_t *object, const char *key, json_t *value)
{
    parser->has_failed |= json_object_set_new_nocheck(object, key, value) != 0;
}

/* Adds an object under a unique name. Returns it, or the parent if memory has run out. */
static json_t *add_section(Parser *parser, json_t *parent, const char *heading)
{
    char name[2 * ATOM_SIZE];
    snprintf(name, sizeof name, "%s", heading);
    while (!*name || json_object_get(parent, name))
        snprintf(name, sizeof name, "%s%s%zu", heading, *heading ? " " : "",
                 ++parser->numbered_sections);
    put(parser, parent, name, json_object());
    return parser->has_failed ? parent : json_object_get(parent, name);
}

/* Top-level keys move into section "1", so that the first camera does not win by having no name. */
static void start_numbered_section(Parser *parser)
{
    if (parser->section == parser->root) {
        json_t *earlier = json_copy(parser->root);
        json_object_clear(parser->root);
        put(parser, parser->root, "1", earlier);
        parser->numbered_sections = 1;
    }
    parser->top = parser->section = add_section(parser, parser->root, "");
}

/* Takes ownership of `value`. A key that comes again with another value starts a section. */
static void store(Parser *parser, const char *key, json_t *value)
{
    json_t *old = json_object_get(parser->section, key);
    bool is_same_text = json_is_string(old) && json_is_string(value) &&
                        strcmp(json_string_value(old), json_string_value(value)) == 0;
    if (old && !is_same_text && !json_equal(old, value))
        start_numbered_section(parser);
    put(parser, parser->section, key, value);
}

static void end_values(Parser *parser)
{
    json_t *values = parser->values;
    if (json_array_size(values) == 1)
        store(parser, parser->key, json_incref(json_array_get(values, 0)));
    else if (values)
        store(parser, parser->key,
              parser->has_rows ? json_pack("[O]", values) : json_incref(values));
    json_decref(values);
    parser->values = NULL;
}

/* A name that still waits is a heading. It is nested if indented, or right below another. */
static void set_name(Parser *parser, const char *name, bool is_bracketed)
{
    end_values(parser);
    bool is_nested =
        parser->top != parser->root && !parser->name_is_bracketed &&
        (parser->name_indent > parser->top_indent || json_object_size(parser->top) == 0);
    if (*parser->name && is_nested) {
        parser->section = add_section(parser, parser->top, parser->name);
    } else if (*parser->name) {
        parser->top = parser->section = add_section(parser, parser->root, parser->name);
        parser->top_indent = parser->name_indent;
    }
    snprintf(parser->name, sizeof parser->name, "%s", name);
    parser->name_indent = parser->indent;
    parser->name_is_bracketed = is_bracketed;
}

/* Starts a list under the waiting name, or else continues the last one. */
static void add_value(Parser *parser, const Atom *atom)
{
    if (atom->count == 2 && *parser->name &&
        !words_contain(parser->name, "res|size|dim|shape|fov|view"))
        set_name(parser, "resolution", false); /* "Depth 640x480" is a heading with a size. */
    if (*parser->name) {
        if (parser->name_is_bracketed)
            parser->top = parser->section = parser->root;
        memcpy(parser->key, parser->name, sizeof parser->key);
        *parser->name = '\0';
        parser->values = json_array();
        parser->has_failed |= !parser->values;
        parser->has_rows = false;
    }
    parser->has_rows |= json_array_size(parser->values) > 0 && atom->starts_row;
    for (int i = 0; parser->values && (i == 0 || i < atom->count); i++) {
        json_t *value =
            atom->count ? json_real(atom->numbers[i]) : document_word(atom->text, parser->line);
        parser->has_failed |= json_array_append_new(parser->values, value) != 0;
    }
}

/* Takes a word after a number if it is part of the value: the x of a pair, or a unit of length. */
static bool take_suffix(Parser *parser, const Atom *atom)
{
    size_t length = strlen(parser->key);
    if (atom->is_assigned || !words_match(atom->text, MILLIMETRE_WORDS "|" CENTIMETRE_WORDS))
        return atom_is_times(atom);
    snprintf(parser->key + length, sizeof parser->key - length, " %.16s", atom->text);
    return true;
}

static void read_entries(Parser *parser, const char *line)
{
    bool has_value = false, wants_value = false, is_row = false;
    for (Atom atom = {.end = line}; atom_next(atom.end, &atom);) {
        bool follows_number = has_value && parser->values;
        if (follows_number && take_suffix(parser, &atom))
            continue;
        bool is_spoilt = atom_is_typeset(&atom) || (is_row && strcmp(atom.text, "...") != 0) ||
                         ((wants_value || follows_number) && atom_spoils_numbers(&atom, has_value));
        if (atom.count || (is_spoilt && !atom.is_assigned)) {
            is_row |= !has_value && parser->values && atom.count == 1;
            atom.starts_row |= !has_value;
            add_value(parser, &atom);
            has_value = true;
            wants_value = false;
        } else if (*words_squeeze(atom.text).text) { /* Rules, bullets and stars are skipped. */
            atom_join_words(&atom);
            bool is_value = wants_value && !atom.is_assigned;
            if (is_value)
                add_value(parser, &atom);
            set_name(parser, is_value ? "" : atom.text, false);
            has_value |= is_value;
            wants_value = !is_value && atom.has_sign;
            is_row = false;
        }
    }
    if (has_value && !wants_value)
        *parser->name = '\0';
    if (has_value && strstr(line, "]'") && !strstr(line, "'[")) /* MATLAB's transposition */
        add_value(parser, &(Atom){.text = "]'"});
}

/* If there are too many values, none is sure to be under its name, so each name gets the row. */
static void store_row(Parser *parser, const Cells *names, const Cells *values, const char *row)
{
    set_name(parser, "", false);
    for (int i = 0; i < names->count; i++) {
        const char *cell = i < values->count ? values->texts[i] : "";
        if (*names->texts[i])
            store(parser, names->texts[i],
                  document_word(values->count > names->count ? row : cell, parser->line));
    }
}

/* Reads a line such as "fx, fy = 525, 525". */
static bool read_tuple(Parser *parser, const char *line)
{
    Cells names, values;
    const char *sign = line + strcspn(line, "=:");
    if (!*sign || !memchr(line, ',', (size_t)(sign - line)))
        return false;
    cells_split(&names, line, sign, ",");
    cells_split(&values, sign + 1, strchrnul(sign, '#'), ",");
    if (names.numbers || values.count != names.count || values.numbers != names.count)
        return false;
    store_row(parser, &names, &values, sign + 1);
    return true;
}

/* Stores the row if it is one of a table with these titles. */
static bool read_row(Parser *parser, const char *titles, const char *row, bool is_first)
{
    Cells names, values;
    const char *separators = strpbrk(titles, ",;|") ? ",;|" : strchr(titles, '\t') ? "\t" : " \t";
    if (strpbrk(titles, "=:") || strchr(row, '='))
        return false;
    cells_split(&names, titles, strchrnul(titles, '#'), separators);
    if (names.numbers || names.filled < 3)
        return false;
    cells_split(&values, row, strstr(row, " #") ? strstr(row, " #") : strchr(row, '\0'),
                separators);
    /* Words between spaces may also be one title, above a matrix or above entries. */
    bool is_table = *separators == ' ' ? names.count > 3 && values.count == names.count &&
                                             3 * values.numbers > 2 * names.count
                                       : 2 * values.numbers >= names.filled;
    if (is_table && !is_first)
        start_numbered_section(parser);
    if (is_table)
        store_row(parser, &names, &values, row);
    return is_table;
}

/* Takes the next line that holds a letter or a digit off `rest`, or gives NULL. */
static char *next_line(char **rest, int *number)
{
    char *line;
    do {
        line = strsep(rest, "\n");
        ++*number;
    } while (line && (!*words_squeeze(line).text || line[strspn(line, " \t")] == ';'));
    return line;
}

/* Reads [heading], or TOML's [[heading]], which adds an item to a list. Returns the line's rest. */
static const char *read_heading(Parser *parser, const char *line)
{
    const char *start = line + strspn(line, "["), *end = start + strcspn(start, "]=:,");
    if (start == line || !isalpha((unsigned char)start[strspn(start, " ")]) || *end != ']')
        return line;
    char name[ATOM_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)(end - start), start);
    set_name(parser, start == line + 1 ? name : "", true);
    if (start > line + 1) {
        if (!json_is_array(json_object_get(parser->root, name)))
            put(parser, parser->root, name, json_array());
        json_t *item = json_object();
        parser->has_failed |= json_array_append_new(json_object_get(parser->root, name), item) != 0;
        parser->top = parser->section = parser->has_failed ? parser->root : item;
    }
    return end;
}

bool key_values_parse(const char *text, json_t **tree, Error *error)
{
    char *copy = strdup(text), *rest = copy;
    *tree = json_object();
    Parser parser = {.root = *tree, .top = *tree, .section = *tree, .has_failed = !*tree || !copy};
    if (copy) {
        paste_tidy(copy);
        text_fix_decimal_commas(copy);
    }
    int number = 0;
    for (char *line = next_line(&rest, &number), *next;
         line && !parser.has_failed && parser.numbered_sections <= SECTIONS_MAX; line = next) {
        int own_number = number, rows = 0;
        while ((next = next_line(&rest, &number)) && parser.numbered_sections <= SECTIONS_MAX) {
            parser.line = number;
            if (!read_row(&parser, line, next, rows == 0))
                break;
            rows++;
        }
        parser.line = own_number;
        parser.indent = strspn(line, " \t");
        if (rows == 0 && !read_tuple(&parser, line))
            read_entries(&parser, read_heading(&parser, line + parser.indent));
    }
    end_values(&parser);
    free(copy);
    return !parser.has_failed || fail_memory(error);
}
