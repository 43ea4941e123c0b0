/* --preview: a picture of a cloud, drawn on the device. */
#pragma once

#include "device/queue.h"
#include "view/preview_sample.h"

/* Fills `png` with a PNG file. Overwrites the sample's points; see sample_project for `upright`. */
bool preview_draw(DeviceQueue *queue, PreviewSample *sample, const Transform *upright, Bytes *png,
                  Error *error);
