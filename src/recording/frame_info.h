/* What a source says about one frame. Later steps need nothing else from the source. */
#pragma once

#include "camera/rgbd_camera.h"
#include "image/decode.h"
#include "pose/convention.h"

typedef struct EncodedImage EncodedImage;
typedef struct FrameInfo FrameInfo;
typedef struct SeriesSample SeriesSample;

/* The axis of the poses' world that points up, if the app's format defines one. */
typedef enum { UP_UNKNOWN, UP_IS_Y, UP_IS_Z } WorldUp;

/* An image before it is decoded. It is absent if it has no name. */
struct EncodedImage {
    const char *name; /* in messages, JSON and lists; the depth image's names the frame */
    const char *path; /* of the file that holds it, which no output may replace */
    /* Reads and decodes it, as image_decode does. It runs on many threads at once. */
    bool (*decode)(const EncodedImage *encoded, DecoderScratch *scratch, Image *image,
                   Error *error);
    /* Gives the checksum that `decode` would, without decoding. False if that cannot be done. */
    bool (*read_checksum)(const EncodedImage *encoded, uint32_t *checksum);
    /* Finds some images that were recorded with it: in its stream, or named alike in its folder. */
    bool (*sample_series)(const EncodedImage *encoded, SeriesSample *sample, Error *error);
    const void *location; /* with `index`, whatever `decode` needs to find it */
    size_t index;
    struct Video *video; /* NULL, or the video whose frame it is, in place of `decode` */
};

enum { SERIES_SAMPLE_MAX = 5 };

/* Images spread evenly over a series. Empty when zeroed; whoever asks for it frees `names`. */
struct SeriesSample {
    EncodedImage images[SERIES_SAMPLE_MAX];
    size_t count;
    StringPool names;
};

/* Whether the image at `index` of `count` belongs in the sample. The first and the last do. */
static inline bool series_sample_wants(const SeriesSample *sample, size_t index, size_t count)
{
    return index * (SERIES_SAMPLE_MAX - 1) >= sample->count * (count - 1);
}

/* The unit and encoding that were inferred from the depth's values, where nothing states them. */
typedef struct {
    bool is_known;
    DepthEncoding encoding;
    double depth_scale;
    bool is_cleared; /* some frames rule out the encodings of frame/encoding_check.h */
} UnitReading;

/* Where a frame's cameras are stated. frame_calibration reads it. */
typedef struct {
    const Calibration *shared; /* by the whole recording; it may state nothing */
    /* NULL, or what to use in place of a calibration that is not for these images. */
    const Calibration *fallback;
    bool is_optional; /* the options state the camera, so the fallback serves after any error */
    UnitReading unit; /* known if other frames of the recording have settled it */
    double scale_by_poses; /* 0, or the depth scale at which the frames agree with their poses */
    FoundFocal focal;
    const char *home; /* NULL, or the recording's folder, if the frame came alone or in a list */
    const char *file; /* NULL, or a calibration file for this frame alone */
    const char *stated_in; /* NULL, or the file that gave this frame the three values below */
    Camera depth;
    double depth_scale;
    ScaleOrigin scale_origin;
    /* NULL, or what reads the frame's calibration from `location`, in place of all the above. */
    bool (*read)(const FrameInfo *frame, Calibration *calibration, Error *error);
    const void *location;
} FrameCamera;

/* It borrows all that it points to from the source. */
struct FrameInfo {
    EncodedImage depth, color, mask, labels;
    EncodedImage confidence; /* an app's map of how sure each depth is */
    bool is_mask_listed;     /* a list named it */
    bool is_mask_own;        /* the app named it, so it may have the colour image's size */
    FrameCamera camera;
    Transform world_from_camera; /* its pose; the identity if no poses are in use */
    const char *pose_source;     /* NULL, or what messages call the poses in use */
    bool lacks_pose;             /* poses are in use, and this frame has none */
    bool is_pose_contradicted;   /* by the depth, so it is no more than a start for tracking */
    Mount mount;                 /* it is a part of `world_from_camera` */
    float landmark[3]; /* a place in the world that all frames of the recording are near */
    WorldUp world_up;
    double pose_label;   /* its time or number, if poses are saved */
    const char *problem; /* NULL, or why the frame cannot be converted */

    /* NULL, or what frame_locate calls. Until then, `color` only says that colour is likely. */
    bool (*locate)(FrameInfo *frame, Notes *notes, Error *error);
    double time; /* in seconds, if `has_time`: only containers state one */
    bool has_time;
    bool lacks_color; /* other frames have colour, and this one has none */
    bool needs_color; /* it shares an output with coloured frames, so its points need colours too */

    const char *recording; /* NULL, or its path if the run takes many; plan/plan.c fills it in */
    const char *output, *dump_folder; /* each may be NULL; plan/output_names.c fills them in */
    bool is_output_listed;            /* a list named this output */
    bool repeats_output; /* an earlier frame, perhaps unfinished, has the same output */

    /* NULL, or all frames of a rig's instant that gets a file. This one is a copy of the first. */
    FrameInfo *instant;
    size_t instant_size;

    /* For source/ alone: */
    size_t position;           /* among the depth images, unpaired ones included */
    size_t position_with_gaps; /* the same, if frames that have lost their depth image count too */
};

/* An image that is a whole file, or standard input for "-". NULL gives an absent image. */
EncodedImage image_in_file(const char *path);
bool image_is_whole_file(const EncodedImage *image);
/* Decodes such an image from the file's bytes, which are in `scratch->file`. */
bool image_from_bytes(const EncodedImage *encoded, DecoderScratch *scratch, Image *image,
                      Error *error);

/* True if the frame's points get colours. */
static inline bool frame_is_colored(const FrameInfo *frame)
{
    return frame->color.name || frame->needs_color;
}

/* True if one of its images comes through a pipe. */
bool frame_is_read_once(const FrameInfo *frame);

/* These two may read a file, and may run on many threads at once. */
bool frame_locate(FrameInfo *frame, Notes *notes, Error *error);
bool frame_calibration(const FrameInfo *frame, Calibration *calibration, Notes *notes,
                       Error *error);
