/* A frame's files, decoded and checked against each other. */
#pragma once

#include "image/decode.h"
#include "run/report.h"
#include "run/settings.h"

/* One a thread, kept between frames. Empty when zeroed. */
typedef struct {
    Bytes encoded;
    DecoderScratch scratch;
    Image depth, color, mask;
} Inputs;

/* Reads report->frame and settles report->rig. */
bool inputs_load(Inputs *inputs, const Settings *settings, FrameReport *report, Error *error);
void inputs_free(Inputs *inputs);
