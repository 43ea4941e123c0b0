/* A frame in flight. It owns the frame's data from load to sink. */
#pragma once

#include "base/profile.h"
#include "cloud/format.h"
#include "frame/color_bits.h"
#include "frame/pack.h"
#include "frame/prepare.h"
#include "image/decode.h"
#include "image/packed.h"
#include "recording/frame_info.h"

/* Empty when zeroed. One thread uses it for frame after frame, so that its memory is reused. */
typedef struct {
    int slot;            /* which of the run's Frames this is, from 0 */
    bool has_spare_core; /* the run has far fewer frames than --jobs allows */

    /* From the source: */
    FrameInfo info;
    size_t sequence;   /* how many frames came before it in this run */
    CloudStyle style;  /* of the file that it goes into */
    bool may_be_photo; /* for a texture, so its colour is wanted at full size */
    Notes notes;

    /* From load. All but `depth` may be an earlier frame's: see frame_color and so on. */
    Image depth, color, mask, labels;
    Image confidence;              /* load folds it into the mask */
    ChannelSurvey packed_channels; /* of packed depth, from before it was unpacked */
    RgbdCamera rgbd;
    bool is_named_radial;  /* its name says that it holds lengths along the rays */
    bool is_unit_open;     /* the depth image alone does not settle it */
    DepthSample sample;    /* of the readings that the options keep */
    Processing processing; /* the run's, with this frame's own greatest depth */

    DeviceFrame device; /* from prepare */

    Provenance provenance;        /* the run sets its fingerprint, and place the rest */
    Transform output_from_camera; /* from place */

    /* From the sink: */
    PixelCounts counts;
    Cloud cloud; /* empty unless the sink downloads one */

    /* Working memory, and the time that each step took over all frames: */
    DecoderScratch scratch[2]; /* the second is for the spare core */
    SeriesWhite series_white;
    Stages stages;
    PackStage pack;
    Bytes sampled; /* the cloud's records under --sample */
    Profile profile;
    double step_start;
} Frame;

/* These three are NULL if the frame has no such image. */
static inline Image *frame_color(Frame *frame)
{
    return frame_is_colored(&frame->info) ? &frame->color : NULL;
}

static inline Image *frame_mask(Frame *frame)
{
    return frame->info.mask.name || frame->info.confidence.name ? &frame->mask : NULL;
}

static inline Image *frame_labels(Frame *frame)
{
    return frame->info.labels.name ? &frame->labels : NULL;
}

static inline PreparedDepth frame_depth(const Frame *frame)
{
    return (PreparedDepth){&frame->device, &frame->depth, &frame->sample};
}

/* Enqueues the per-pixel kernels for a loaded frame. Failures stay in the queue. */
void frame_prepare(Frame *frame, DeviceQueue *queue, const Processing *processing);
/* Packs a prepared frame into `cloud`, fills in `counts`, and finishes the queue. */
bool frame_download(Frame *frame, const Transform *output_from_camera, RecordLayout layout,
                    Error *error);
/* Puts the frame's name before an ERROR_INPUT from the device, which does not know it. */
void frame_blame(const Frame *frame, Error *error);
/* Adds the time since the last step to the profile. `step` is a static string. */
void frame_end_step(Frame *frame, const char *step);
/* Makes way for the next frame. The queue, if the frame was prepared, must have finished. */
void frame_clear(Frame *frame);
void frame_free(Frame *frame);
