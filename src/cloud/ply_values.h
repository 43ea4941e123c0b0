/* The numbers in a PLY's body, as text or in either byte order. It runs for each value. */
#pragma once

#include <math.h>
#include <stdlib.h>

#include "array/stored.h"

/* It borrows the bytes, which a NUL must follow. After a problem, every value is 0. */
typedef struct {
    const char *at, *end;
    bool is_text;
    const char *problem; /* static, and completes "the row ..."; NULL if there is none */
} PlyValues;

static inline double ply_fail(PlyValues *in, const char *problem)
{
    in->problem = in->problem ? in->problem : problem;
    in->at = in->end;
    return 0;
}

static inline bool ply_is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r';
}

/* Up to 15 digits and their power of ten are exact, so one division rounds as strtod does. */
static inline double ply_parse_number(const char *start, const char **end)
{
    const char *at = start + (*start == '-'), *first = at;
    double digits = 0, power = 1;
    for (; *at >= '0' && *at <= '9'; at++)
        digits = 10 * digits + (*at - '0');
    bool has_digit = at > first;
    if (*at == '.')
        for (at++; *at >= '0' && *at <= '9'; at++, power *= 10)
            digits = 10 * digits + (*at - '0');
    *end = at;
    if (has_digit && at - first <= 16 && digits < 1e15 && *at != 'e' && *at != 'E')
        return (*start == '-' ? -digits : digits) / power;
    char *rest;
    double value = strtod(start, &rest);
    *end = rest;
    return value;
}

static inline double ply_next_value(PlyValues *in, StoredType type)
{
    if (!in->is_text) {
        if ((size_t)(in->end - in->at) < type.size)
            return ply_fail(in, "is cut short");
        in->at += type.size;
        return stored_number((const uint8_t *)in->at - type.size, type);
    }
    while (ply_is_blank(*in->at))
        in->at++;
    if (in->at == in->end || *in->at == '\n')
        return ply_fail(in, in->at == in->end ? "is cut short" : "has too few numbers");
    const char *start = in->at;
    double value = ply_parse_number(start, &in->at);
    if (in->at == start || !(ply_is_blank(*in->at) || *in->at == '\n' || in->at == in->end))
        return ply_fail(in, *in->at == ',' ? "has a comma" : "has a word that is no number");
    return value;
}

/* A row of text ends with its line. This also passes over the empty lines before the next. */
static inline void ply_end_row(PlyValues *in)
{
    bool has_ended = false;
    for (; in->is_text && (ply_is_blank(*in->at) || *in->at == '\n'); in->at++)
        has_ended |= *in->at == '\n';
    if (in->is_text && !has_ended && in->at != in->end)
        ply_fail(in, "has too many numbers");
}
