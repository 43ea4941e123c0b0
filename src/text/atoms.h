/* Splits a line of typed text into words and numbers, or into a table's cells. */
#pragma once

#include <stdbool.h>

enum { ATOM_SIZE = 80, CELLS_MAX = 64 };

/* What stands between blanks, brackets, quotes and signs. A sign is one of = : , ; | and tab. */
typedef struct {
    char text[ATOM_SIZE];
    double numbers[2];
    int count;        /* 0 for a word, 1 for a number, 2 for a size such as 640x480 */
    const char *end;  /* in the line */
    bool is_assigned; /* = or : follows */
    bool has_sign;    /* any sign follows */
    bool starts_row;  /* it follows a bracket */
} Atom;

/* False at the end of the line, or at a comment, which starts with #, % or //. */
bool atom_next(const char *at, Atom *atom);
/* Extends a word by the words after it, up to a sign or a number. */
void atom_join_words(Atom *atom);
/* True for a number with a symbol outside ASCII in front, such as a typeset minus. */
bool atom_is_typeset(const Atom *atom);
/* True for the x in 640 x 480, but not for the one in "x 1 y 2". */
bool atom_is_times(const Atom *atom);
/* True for a word that no list of numbers may skip: an operator, or a mistyped number. */
bool atom_spoils_numbers(const Atom *atom, bool follows_number);

typedef struct {
    char texts[CELLS_MAX][ATOM_SIZE];
    int count; /* up to the last cell that is filled */
    int filled, numbers;
} Cells;

/* Splits the text up to `stop`. Each separator ends a cell, except that spaces may repeat. */
void cells_split(Cells *cells, const char *at, const char *stop, const char *separators);
