#include "cli/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"

/* Chosen: often enough to look live, and seldom enough not to flood a slow terminal. */
#define REDRAW_SECONDS 0.1
#define BAR "##############################"

Progress progress_begin(const char *label, size_t total, bool counts_frames)
{
    return (Progress){.label = label,
                      .enabled = isatty(STDERR_FILENO),
                      .counts_frames = counts_frames,
                      .total = total,
                      .start = clock_seconds()};
}

void progress_advance(Progress *progress)
{
    double now = clock_seconds();
    progress->done++;
    if (!progress->enabled || (progress->is_drawn && now - progress->last_drawn < REDRAW_SECONDS))
        return;
    char line[160];
    size_t done = progress->done, total = progress->total;
    double rate = (double)done / (now - progress->start);
    if (total) {
        int left = (int)((double)(total - done) / rate + 0.5);
        int length =
            snprintf(line, sizeof line, "%s[%-*.*s] %zu/%zu", progress->label, (int)sizeof BAR - 1,
                     (int)((sizeof BAR - 1) * done / total), BAR, done, total);
        if (progress->counts_frames)
            snprintf(line + length, sizeof line - (size_t)length, "  %.1f frames/s  %d:%02d left",
                     rate, left / 60, left % 60);
    } else {
        snprintf(line, sizeof line, "%s%zu frames  %.1f frames/s", progress->label, done, rate);
    }
    /* Cut the line to the terminal's width: a carriage return cannot redraw a wrapped line. */
    struct winsize window = {0};
    bool has_width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    fprintf(stderr, "\r%.*s\033[K", has_width ? window.ws_col - 1 : (int)sizeof line, line);
    fflush(stderr);
    progress->is_drawn = true;
    progress->last_drawn = now;
}

void progress_erase(Progress *progress)
{
    if (progress->is_drawn) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    progress->is_drawn = false;
}
