/* Formats counts, frames and cameras as text for messages. */
#pragma once

#include "run/report.h"

typedef struct {
    char text[2048];
} Phrase;

void phrase_add(Phrase *phrase, const char *format, ...) PRINTF_LIKE(2, 3);

/* "300 points, 100 faces" */
Phrase describe_counts(size_t points, size_t faces);
/* "4.20 x 3.10 m, 2.50 m high" */
Phrase describe_size(const double size[3]);
/* "; pixels dropped: 3 too far", or "". Pixels with no reading are listed only if `in_full`. */
Phrase describe_losses(const PixelCounts *counts, bool in_full);
/* "; faces dropped: 12 in specks", or "". */
Phrase describe_dropped_faces(const DroppedFaces *dropped);
/* "300 points, 0.500 to 2.000 m", followed by describe_losses. */
Phrase describe_frame(const FrameReport *report, bool in_full);
/* "640x480, fx 525, fy 525, cx 319.5, cy 239.5", and the lens if it has one. */
Phrase describe_camera_numbers(const Camera *camera);
/* `in_full` adds the calibration's folder, and every number of both cameras. */
Phrase describe_cameras(const RgbdCamera *rgbd, bool in_full);
