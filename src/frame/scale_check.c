#include "frame/scale_check.h"

#include <stdlib.h>

#include "base/number.h"

enum { SAMPLE_SIZE = 400, SAMPLE_MAX = 4 * SAMPLE_SIZE };

/* A Kinect sees to 10 m, and nearly every indoor frame has something within 3 m. */
#define KINECT_REACH 10.0
#define KINECT_NEAR 3.0
/* No depth camera sees only what lies beyond the first, or only what lies within the second. */
#define TOO_FAR 20.0
#define TOO_NEAR 0.1

typedef struct {
    double metres[SAMPLE_MAX]; /* ascending */
    size_t count;
    /* Of these, as they are stored: */
    size_t multiples_of_8, below_1100, at_2047, swapped_below_2048;
} Sample;

/* Shares no factor with the width, so that the sample does not run down a few columns. */
static size_t step_of(size_t points, size_t width)
{
    size_t step = points / SAMPLE_SIZE + 1;
    while (number_gcd((double)step, (double)width) != 1)
        step++;
    return step;
}

static void take_sample(Sample *sample, const Frame *frame, const Processing *processing)
{
    const Image *depth = &frame->depth, *mask = frame->info.mask.name ? &frame->mask : NULL;
    const Rig *rig = &frame->rig;
    size_t points =
        counts_points(&frame->counts) * (size_t)(processing->stride * processing->stride);
    size_t pixels = image_pixel_count(depth);
    size_t step = step_of(points < pixels ? points : pixels, (size_t)depth->width);
    for (size_t i = 0; i < pixels && sample->count < SAMPLE_MAX; i += step) {
        bool is_float = depth->type == SAMPLE_F32;
        unsigned stored = is_float ? 1 : image_sample(depth, i);
        unsigned plain =
            rig->encoding == ENCODING_SUN ? (stored >> 3 | stored << 13) & 0xFFFF : stored;
        double z = (is_float ? float_at(depth->pixels.data, i) : (float)plain) / rig->depth_scale;
        if (!(z > 0 && z < INFINITY && z >= processing->min_depth && z <= processing->max_depth) ||
            plain == UINT16_MAX || (mask && image_sample(mask, i) < (unsigned)processing->mask_min))
            continue;
        sample->metres[sample->count++] = z;
        sample->multiples_of_8 += stored % 8 == 0 && stored % 40 != 0;
        sample->below_1100 += stored < 1100;
        sample->at_2047 += stored == 2047;
        sample->swapped_below_2048 += !is_float && stored % 256 < 8 && stored >= 2048;
    }
    qsort(sample->metres, sample->count, sizeof(double), numbers_compare);
}

static double quantile(const Sample *sample, double share)
{
    return sample->metres[(size_t)(share * (double)(sample->count - 1) + 0.5)];
}

/* Renderers and sensors give what they did not see one large value. It leaves the sample. */
static void check_far_value(Sample *sample, const char *label, Notes *notes)
{
    double far = sample->metres[sample->count - 1];
    size_t rest = sample->count;
    while (rest > 0 && sample->metres[rest - 1] == far)
        rest--;
    size_t shared = sample->count - rest;
    if (rest == 0 || shared < 4 || shared * 50 < sample->count ||
        (far < KINECT_REACH && far < 4 * sample->metres[rest - 1]))
        return;
    notes_add(notes, NOTE_WARNING_ONCE,
              "%s: about %.0f%% of the points share one far value, %g m; if it stands for no "
              "reading, cut it off with --max-depth",
              label, 100.0 * (double)shared / (double)sample->count, far);
    sample->count = rest;
}

static const char *likely_remedy(const Sample *sample, size_t taken, const Image *depth)
{
    if (depth->type == SAMPLE_F32)
        return "floats are metres unless --depth-scale says otherwise (1000 for millimetres)";
    bool is_varied = sample->metres[0] != sample->metres[sample->count - 1];
    if (2 * sample->swapped_below_2048 > taken)
        return "it looks like raw disparity: try --depth-encoding disparity or nyu";
    /* SUN's values are millimetres times 8, and TUM's times 5. */
    if (is_varied && 2 * sample->multiples_of_8 > taken)
        return "it looks like SUN RGB-D: try --depth-encoding sun, or else --depth-scale";
    return "check --depth-scale (1000 for millimetres, 5000 for TUM and ICL-NUIM), "
           "--depth-encoding or --camera";
}

void scale_check(Frame *frame, const Processing *processing)
{
    const Image *depth = &frame->depth;
    const Rig *rig = &frame->rig;
    Sample sample = {0};
    if (rig->encoding < ENCODING_DISPARITY)
        take_sample(&sample, frame, processing);
    size_t taken = sample.count;
    if (taken == 0)
        return;
    /* Raw disparity, as libfreenect writes it, lies below 1100 or is 2047 for no reading. */
    if (rig->scale_assumed && sample.below_1100 > 0 &&
        (100 * sample.at_2047 > taken || depth->had_low_byte_first) &&
        sample.below_1100 + sample.at_2047 == taken) {
        notes_add(&frame->notes, NOTE_WARNING_ONCE,
                  "%s: the values look like a Kinect's raw disparity, not millimetres; try "
                  "--depth-encoding disparity or nyu",
                  depth->label);
        return;
    }
    check_far_value(&sample, depth->label, &frame->notes);

    double near = quantile(&sample, 0.1), middle = quantile(&sample, 0.5),
           far = quantile(&sample, 0.9);
    bool far_for_a_kinect = far > KINECT_REACH || (near > KINECT_NEAR && far > 2 * KINECT_NEAR);
    if ((rig->scale_assumed && far_for_a_kinect) || near > TOO_FAR || far < TOO_NEAR)
        notes_add(&frame->notes, NOTE_WARNING_ONCE,
                  "%s: at %s%g units a metre, half of the depth is %s %.3g m; %s", depth->label,
                  rig->scale_assumed ? "the assumed " : "", rig->depth_scale,
                  far < TOO_NEAR ? "within" : "beyond", middle,
                  likely_remedy(&sample, taken, depth));
}
