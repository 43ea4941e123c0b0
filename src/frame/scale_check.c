#include "frame/scale_check.h"

#include <stdlib.h>

#include "base/number.h"

/*
 * The sample aims at SAMPLE_SIZE points, which gives a share to within about 2.5% (one standard
 * error). SAMPLE_MAX is a chosen margin for when more points are hit than expected.
 */
enum { SAMPLE_SIZE = 400, SAMPLE_MAX = 4 * SAMPLE_SIZE };

/* Metres. A Kinect's range is 10 m, and nearly every indoor frame has something within 3 m. */
#define KINECT_RANGE 10.0
#define KINECT_NEAR 3.0
/* A chosen margin: a frame with nothing near, such as a far wall, passes up to this depth. */
#define KINECT_FAR (2 * KINECT_NEAR)
/* Metres, chosen. A frame almost wholly beyond or within these is suspect from any camera. */
#define TOO_FAR 20.0
#define TOO_NEAR 0.1
/* "Near" and "far" ignore a chosen tenth at each end, so that stray pixels do not decide. */
#define NEAR_QUANTILE 0.1
#define FAR_QUANTILE 0.9

/*
 * A Kinect's raw disparity has 11 bits, all set for no reading. Depth reaches infinity at 1085 to
 * 1093, depending on the formula; DISPARITY_LIMIT is that, rounded up. Depth in millimetres is
 * seldom exactly 2047, so more than 1 such value in NO_READING_ONE_IN (chosen) suggests disparity.
 */
enum { DISPARITY_LIMIT = 1100, DISPARITY_NO_READING = 2047, NO_READING_ONE_IN = 100 };
/*
 * The largest depth may mean "no reading" if at least FAR_COUNT_MIN points, and 1 in FAR_ONE_IN,
 * share it, and it is out of range or FAR_GAP times the next depth. These are chosen margins: above
 * a chance tie, and above the usual step from an object to the wall behind it.
 */
enum { FAR_COUNT_MIN = 4, FAR_ONE_IN = 50, FAR_GAP = 4 };
/* Stored units per millimetre in SUN RGB-D and in TUM. */
enum { SUN_STEP = 8, TUM_STEP = 5 };

typedef struct {
    double metres[SAMPLE_MAX]; /* ascending */
    size_t count;
    /* How many of their stored values are: */
    size_t like_sun;          /* multiples of SUN_STEP but not of TUM_STEP */
    size_t like_disparity;    /* below DISPARITY_LIMIT */
    size_t no_reading;        /* DISPARITY_NO_READING */
    size_t swapped_disparity; /* within 11 bits only if their bytes are swapped */
} Sample;

/* The step shares no factor with the width, so that the sample is not confined to a few columns. */
static size_t step_of(size_t points, size_t width)
{
    size_t step = points / SAMPLE_SIZE + 1;
    while (number_gcd((double)step, (double)width) != 1)
        step++;
    return step;
}

static void take_sample(Sample *sample, Frame *frame, const Processing *processing)
{
    const Image *depth = &frame->depth, *mask = frame_mask(frame);
    const Rig *rig = &frame->rig;
    size_t points = (counts_points(&frame->counts) + frame->counts.pixels[PIXEL_CROPPED]) *
                    (size_t)(processing->stride * processing->stride);
    size_t pixels = image_pixel_count(depth);
    size_t step = step_of(points < pixels ? points : pixels, (size_t)depth->width);
    for (size_t i = 0; i < pixels && sample->count < SAMPLE_MAX; i += step) {
        bool is_float = depth->type == SAMPLE_F32;
        unsigned stored = is_float ? 1 : image_sample(depth, i);
        unsigned plain =
            rig->encoding == ENCODING_SUN ? (stored >> 3 | stored << 13) & 0xFFFF : stored;
        double value = is_float ? float_at(depth->pixels.data, i) : (float)plain;
        double z =
            rig->encoding == ENCODING_INVERSE ? rig->depth_scale / value : value / rig->depth_scale;
        if (!(z > 0 && z < INFINITY && z >= processing->min_depth && z <= processing->max_depth) ||
            plain == UINT16_MAX || (mask && image_sample(mask, i) < (unsigned)processing->mask_min))
            continue;
        sample->metres[sample->count++] = z;
        sample->like_sun += stored % SUN_STEP == 0 && stored % (SUN_STEP * TUM_STEP) != 0;
        sample->like_disparity += stored < DISPARITY_LIMIT;
        sample->no_reading += stored == DISPARITY_NO_READING;
        sample->swapped_disparity += !is_float && stored % 256 < 8 && stored >= 2048;
    }
    qsort(sample->metres, sample->count, sizeof(double), numbers_compare);
}

static double quantile(const Sample *sample, double share)
{
    return sample->metres[(size_t)(share * (double)(sample->count - 1) + 0.5)];
}

/* Warns if one large value seems to stand for "no reading", and removes it from the sample. */
static void check_far_value(Sample *sample, const char *label, Notes *notes)
{
    double far = sample->metres[sample->count - 1];
    size_t rest = sample->count;
    while (rest > 0 && sample->metres[rest - 1] == far)
        rest--;
    size_t shared = sample->count - rest;
    if (rest == 0 || shared < FAR_COUNT_MIN || shared * FAR_ONE_IN < sample->count ||
        (far < KINECT_RANGE && far < FAR_GAP * sample->metres[rest - 1]))
        return;
    notes_add(notes, NOTE_WARNING_ONCE,
              "%s: about %.0f%% of the points share one far value, %g m; if it stands for no "
              "reading, cut it off with --max-depth",
              label, 100.0 * (double)shared / (double)sample->count, far);
    sample->count = rest;
}

static const char *likely_remedy(const Sample *sample, size_t taken, const Frame *frame)
{
    if (frame->rig.encoding == ENCODING_INVERSE)
        return "--depth-scale is the value that stands for 1 m";
    if (frame->rig.encoding == ENCODING_RGB24)
        return "red is taken as the low byte; check that, and --depth-scale";
    if (image_holds_floats(&frame->depth))
        return "floats are metres unless --depth-scale says otherwise (1000 for millimetres)";
    bool is_varied = sample->metres[0] != sample->metres[sample->count - 1];
    if (2 * sample->swapped_disparity > taken)
        return "it looks like raw disparity: try --depth-encoding disparity or nyu";
    /* About 80% of SUN's values count, 10% of plain millimetres and none of TUM's. */
    if (is_varied && 2 * sample->like_sun > taken)
        return "it looks like SUN RGB-D: try --depth-encoding sun, or else --depth-scale";
    return "check --depth-scale (1000 for millimetres, 5000 for TUM and ICL-NUIM), "
           "--depth-encoding or --camera";
}

void scale_check(Frame *frame, const Processing *processing)
{
    const Image *depth = &frame->depth;
    const Rig *rig = &frame->rig;
    Sample sample = {0};
    if (!encoding_is_disparity(rig->encoding))
        take_sample(&sample, frame, processing);
    size_t taken = sample.count;
    if (taken == 0)
        return;
    /* In raw disparity, as libfreenect writes it, every value is small or means no reading. */
    if (rig->scale_assumed && sample.like_disparity > 0 &&
        (NO_READING_ONE_IN * sample.no_reading > taken || depth->had_low_byte_first) &&
        sample.like_disparity + sample.no_reading == taken) {
        notes_add(&frame->notes, NOTE_WARNING_ONCE,
                  "%s: the values look like a Kinect's raw disparity, not millimetres; try "
                  "--depth-encoding disparity or nyu",
                  depth->label);
        return;
    }
    check_far_value(&sample, depth->label, &frame->notes);

    double near = quantile(&sample, NEAR_QUANTILE), middle = quantile(&sample, 0.5),
           far = quantile(&sample, FAR_QUANTILE);
    bool far_for_a_kinect = far > KINECT_RANGE || (near > KINECT_NEAR && far > KINECT_FAR);
    if ((rig->scale_assumed && far_for_a_kinect) || near > TOO_FAR || far < TOO_NEAR)
        notes_add(&frame->notes, NOTE_WARNING_ONCE,
                  "%s: at %s%g units a metre, half of the depth is %s %.3g m; %s", depth->label,
                  rig->scale_assumed ? "the assumed " : "", rig->depth_scale,
                  far < TOO_NEAR ? "within" : "beyond", middle,
                  likely_remedy(&sample, taken, frame));
}
