/* --preview: a picture of a cloud or a mesh, drawn on the device. */
#pragma once

#include "cloud/provenance.h"
#include "device/queue.h"
#include "view/preview_sample.h"

enum { PREVIEW_WIDTH = 1024, PREVIEW_HEIGHT = 768, PREVIEW_SIDE_MIN = 16, PREVIEW_SIDE_MAX = 8192 };

typedef struct {
    double yaw, pitch; /* in degrees from the default view: to the right, and up */
    bool is_plan;      /* instead: from above, orthographic, and with a grid */
    int width, height;
    bool is_clear; /* no background */
    uint8_t background[3];
    bool is_fused; /* the scene is a fused mesh, which has few outliers */
} PreviewChoices;

/* Fills `png` with a PNG file. It moves and reorders the sample's points. */
bool preview_draw(DeviceQueue *queue, PreviewSample *sample, const Provenance *provenance,
                  const PreviewChoices *choices, Bytes *png, Error *error);
