/*
 * Lines lie 1, 2 or 5 times a power of ten apart (Heckbert, "Nice Numbers for Graph Labels",
 * 1990). They and the numbers touch few pixels, so the host draws them.
 */
#include "view/plan_grid.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* In dots of the font. The margins hold five characters and one line. */
enum { GLYPH_WIDTH = 5, GLYPH_HEIGHT = 7, ADVANCE = 6, GAP = 3 };
enum { LEFT = 5 * ADVANCE + 2 * GAP, BOTTOM = GLYPH_HEIGHT + 2 * GAP, SPACING_MIN = LEFT };
/* A dot is a pixel for each so many along the picture's shorter side. */
enum { PIXELS_PER_DOT = 384 };
/* Chosen by eye: how much a line hides, at a whole metre and between. */
#define METRE_OPACITY 0.5
#define FINE_OPACITY 0.2
/* The ink is black, and white on what is darker than this. */
enum { DARK = 80 };

static const char characters[] = "0123456789-.xyzme+";
/* Columns from the left, with the top dot in the lowest bit. */
static const uint8_t glyphs[][GLYPH_WIDTH] = {
    {0x3E, 0x41, 0x41, 0x41, 0x3E}, {0x00, 0x42, 0x7F, 0x40, 0x00}, {0x62, 0x51, 0x49, 0x49, 0x46},
    {0x22, 0x41, 0x49, 0x49, 0x36}, {0x18, 0x14, 0x12, 0x7F, 0x10}, {0x27, 0x45, 0x45, 0x45, 0x39},
    {0x3E, 0x49, 0x49, 0x49, 0x32}, {0x01, 0x01, 0x79, 0x05, 0x03}, {0x36, 0x49, 0x49, 0x49, 0x36},
    {0x26, 0x49, 0x49, 0x49, 0x3E}, {0x00, 0x08, 0x08, 0x08, 0x08}, {0x00, 0x60, 0x60, 0x00, 0x00},
    {0x44, 0x28, 0x10, 0x28, 0x44}, {0x4C, 0x50, 0x50, 0x50, 0x3C}, {0x44, 0x64, 0x54, 0x4C, 0x44},
    {0x7C, 0x04, 0x78, 0x04, 0x78}, {0x38, 0x54, 0x54, 0x54, 0x18}, {0x08, 0x08, 0x3E, 0x08, 0x08}};

typedef struct {
    uint8_t *pixels;
    int width, height, channels, dot;
} Sheet;

static int dot_size(const PreviewParams *view)
{
    return MAX(1, MIN(view->width, view->height) / view->samples_per_side / PIXELS_PER_DOT);
}

int plan_grid_left(const PreviewParams *view)
{
    return MIN(LEFT * dot_size(view), view->width / view->samples_per_side / 4);
}

int plan_grid_bottom(const PreviewParams *view)
{
    return MIN(BOTTOM * dot_size(view), view->height / view->samples_per_side / 4);
}

static void paint(const Sheet *sheet, int left, int top, int width, int height, double opacity)
{
    for (int y = MAX(top, 0); y < MIN(top + height, sheet->height); y++) {
        for (int x = MAX(left, 0); x < MIN(left + width, sheet->width); x++) {
            uint8_t *pixel = sheet->pixels + ((size_t)y * (size_t)sheet->width + (size_t)x) *
                                                 (size_t)sheet->channels;
            double alpha = sheet->channels == 4 ? pixel[3] / 255.0 : 1,
                   under = (1 - opacity) * alpha;
            int ink = alpha > 0 && pixel[0] + 2 * pixel[1] + pixel[2] < 4 * DARK ? UINT8_MAX : 0;
            for (int i = 0; i < 3; i++)
                pixel[i] = (uint8_t)lround((opacity * ink + under * pixel[i]) / (opacity + under));
            if (sheet->channels == 4)
                pixel[3] = (uint8_t)lround(255 * (opacity + under));
        }
    }
}

static int width_of(const Sheet *sheet, const char *text)
{
    return ((int)strlen(text) * ADVANCE - 1) * sheet->dot;
}

static void write_text(const Sheet *sheet, const char *text, int left, int top)
{
    for (int dot = sheet->dot; *text; text++, left += ADVANCE * dot) {
        const char *known = strchr(characters, *text);
        for (int x = 0; known && x < GLYPH_WIDTH; x++)
            for (int y = 0; y < GLYPH_HEIGHT; y++)
                if (glyphs[known - characters][x] >> y & 1)
                    paint(sheet, left + x * dot, top + y * dot, dot, dot, 1);
    }
}

/* The least nice number from `least` on. Below a metre, it divides a metre. */
static double nice_step(double least)
{
    double power = pow(10, floor(log10(least))), digits = least / power;
    return power * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10);
}

/* The lines across the eye's x or y. `row` is that axis in the output's axes. */
static void draw_lines(const Sheet *sheet, const PreviewParams *view, int axis, const double row[4])
{
    /* Without an axis of the output, the numbers rise to the right and upward. */
    char name[] = "  m";
    double sign = axis ? -1 : 1;
    for (int i = 0; i < 3; i++) {
        if (fabs(row[i]) > 1 - 1e-9) {
            name[0] = (char)('x' + i);
            sign = round(row[i]);
        }
    }
    int dot = sheet->dot, side = view->samples_per_side, left = plan_grid_left(view);
    int bottom = sheet->height - plan_grid_bottom(view), line = GLYPH_HEIGHT * dot, gap = GAP * dot;
    double scale = view->focal / view->plan_depth / (double)side; /* pixels to a metre */
    double zero = ((axis ? view->cy : view->cx) + 0.5) / side - view->eye[axis] * scale;
    double step = nice_step(SPACING_MIN * dot / scale);
    /* The name stands at the end of the numbers, which keep clear of it and of each other. */
    int name_at = axis ? gap : sheet->width - gap - width_of(sheet, name), free_from = 0;
    write_text(sheet, name, axis ? left - gap - width_of(sheet, name) : name_at,
               axis ? name_at : bottom + gap);
    double first = ceil(((axis ? 0 : left) - zero) / scale / step);
    for (int i = 0; i < MAX(sheet->width, sheet->height); i++) {
        double metres = (first + i) * step, place = floor(zero + metres * scale);
        if (!(place >= 0 && place < (axis ? bottom : sheet->width)))
            continue;
        char text[32];
        snprintf(text, sizeof text, "%.7g", sign * metres + 0.0);
        int at = (int)place, width = width_of(sheet, text);
        double opacity = fabs(metres - round(metres)) < step / 2 ? METRE_OPACITY : FINE_OPACITY;
        if (axis) {
            paint(sheet, left, at, sheet->width, 1, opacity);
            if (at - line / 2 > name_at + line + gap && width + gap <= left)
                write_text(sheet, text, left - gap - width, at - line / 2);
            else if (at - line > name_at + line + gap)
                write_text(sheet, text, gap, at - line - dot);
        } else {
            paint(sheet, at, 0, 1, bottom, opacity);
            if (at - width / 2 >= free_from && at + width / 2 + 2 * gap < name_at) {
                write_text(sheet, text, at - width / 2, bottom + gap);
                free_from = at + width / 2 + gap;
            }
        }
    }
}

void plan_grid_draw(uint8_t *pixels, const PreviewParams *view, const Transform *eye_from_output)
{
    Sheet sheet = {.width = view->width / view->samples_per_side,
                   .height = view->height / view->samples_per_side,
                   .channels = view->channels,
                   .dot = dot_size(view)};
    sheet.pixels = pixels;
    for (int axis = 0; axis < 2; axis++)
        draw_lines(&sheet, view, axis, eye_from_output->m[axis]);
}
