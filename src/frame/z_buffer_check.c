/*
 * Tells an OpenGL depth buffer from linear depth whose values lie in the same range, such as a
 * scene within 1 m. Values are taken as shares of the far plane's value, from 0 to 1.
 *
 * Planes: a buffer's value is affine in 1 / z. Along a line of pixels on a plane, it therefore
 * changes by equal steps, whereas for linear depth its reciprocal does.
 *
 * Sensors: a buffer is rendered, so it has no noise, and its values are not round lengths.
 *
 * If neither tells, values that crowd below 1, or a background of exactly 1, raise a suspicion.
 */
#include <float.h>
#include <math.h>

#include "frame/depth_sample.h"
#include "frame/encoding_check.h"

/* Resizing may lift a buffer's background a little above 1. */
#define SHARE_MAX 1.001

/*
 * A buffer exceeds these from 5, 10 and 100 times the near plane's distance on. An image with holes
 * must reach the last, because a raw buffer has none.
 */
#define CROWDED_NEAR 0.8
#define CROWDED_MIDDLE 0.9
#define CROWDED_WITH_HOLES 0.99

/* A buffer is below this only within 1.2 times that distance; millimetres are, up to 10 m. */
#define HUGS_NEAR 0.16

/* In metres. Integers that lie wholly beyond this are suspect in any unit. */
#define TOO_FAR 20.0

/* Sensors count in whole multiples of 0.05 mm, and the two shifted encodings in eights. */
enum { ROUND_PER_METRE = 20000, ROUND_INTEGER = 8 };

/*
 * Chosen margins: a run of pixels votes for the reading that fits it 16 times better, and a reading
 * wins by 4 to 1.
 */
enum { SHARPNESS = 16, VOTES_MIN = 4, MAJORITY = 4 };

/* Just below 1, half floats are whole multiples of one over this. */
enum { HALF_FLOAT_STEPS = 2048 };

typedef struct {
    const Image *image;
    double far_value;
    size_t step;                      /* between the sampled pixels */
    double shares[DEPTH_SAMPLE_SIZE]; /* a sample of those between 0 and 1 */
    size_t count, holes, background, beyond, halves;
    size_t changes, round; /* shares that differ from the one before, and round ones among them */
} Values;

static double share_at(const Values *values, size_t pixel)
{
    const Image *image = values->image;
    double stored = image->type == SAMPLE_F32 ? ((const float *)image->pixels.data)[pixel]
                                              : (float)image_sample(image, pixel);
    return stored / values->far_value;
}

static bool is_beyond(double share)
{
    return share > SHARE_MAX && isfinite(share);
}

static bool is_on_grid(double share, double steps)
{
    return fabs(share * steps - rint(share * steps)) <= steps * FLT_EPSILON;
}

static void take_sample(Values *values, const Image *image, double far_value, size_t size)
{
    *values = (Values){image, far_value, .step = depth_sample_step(image, size)};
    double round_steps =
        image_holds_floats(image) ? ROUND_PER_METRE : values->far_value / ROUND_INTEGER;
    for (size_t i = 0; i < image_pixel_count(image) && values->count < DEPTH_SAMPLE_SIZE;
         i += values->step) {
        double share = share_at(values, i);
        values->beyond += is_beyond(share);
        values->background += share >= 1 && share <= SHARE_MAX;
        values->holes += !(share > 0 && isfinite(share));
        if (!(share > 0 && share < 1))
            continue;
        /* One flat face that is round by chance must not speak for the whole image. */
        bool is_change = values->count == 0 || share != values->shares[values->count - 1];
        values->shares[values->count++] = share;
        values->changes += is_change;
        values->round +=
            is_change && values->far_value <= UINT16_MAX && is_on_grid(share, round_steps);
        values->halves += is_on_grid(share, HALF_FLOAT_STEPS);
    }
}

/* A small object before the background is sampled again, more densely. */
static void find_values(Values *values, const Image *image)
{
    enum { DENSER = 16 };
    double far_value = z_buffer_far_value(image);
    size_t size = DEPTH_SAMPLE_SIZE;
    do {
        take_sample(values, image, far_value, size);
        size *= DENSER;
    } while (values->count < DEPTH_SAMPLE_SIZE / DENSER && values->step > 1 && !values->beyond &&
             values->background > values->holes);
}

static size_t count_above(const Values *values, double share)
{
    size_t count = 0;
    for (size_t i = 0; i < values->count; i++)
        count += values->shares[i] >= share;
    return count;
}

static bool is_crowded(const Values *values)
{
    return values->count > 0 &&
           10 * count_above(values, values->holes ? CROWDED_WITH_HOLES : CROWDED_NEAR) >=
               9 * values->count &&
           2 * count_above(values, CROWDED_MIDDLE) >= values->count;
}

typedef struct {
    size_t buffer, linear; /* runs that lie on a plane if the values are read so */
    size_t sloping;        /* runs that are nearly straight, and not level */
    size_t close, rough;   /* runs of four adjacent pixels, and those among them that zigzag */
} Votes;

/* Pixels of a row or a column, from `first` on. */
typedef struct {
    const Values *values;
    size_t first, stride;
} Line;

/* NaN for a pixel without a reading, which fails every comparison. */
static double reading_at(Line line, size_t index)
{
    double share = share_at(line.values, line.first + index * line.stride);
    return share > 0 && share < 1 ? share : NAN;
}

/*
 * Interpolates between a run's ends in both ways. The pixels between are unevenly spaced, so that
 * rounded values do not fall on a line by chance.
 */
static void vote_on_plane(Line line, size_t length, Votes *votes)
{
    size_t places[] = {1, length / 4, length / 2 - 1, length / 2, length * 3 / 4, length - 1};
    double start = reading_at(line, 0), end = reading_at(line, length);
    double buffer_misfit = FLT_EPSILON, linear_misfit = FLT_EPSILON;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        double along = (double)places[i] / (double)length, share = reading_at(line, places[i]);
        buffer_misfit += fabs(share - (start + along * (end - start)));
        linear_misfit += fabs(share - start * end / (end + along * (start - end)));
    }
    if (linear_misfit + buffer_misfit < 4 * SHARPNESS * FLT_EPSILON)
        return; /* floats are too coarse to tell the two apart */
    votes->sloping += 4 * buffer_misfit < fabs(end - start);
    votes->buffer += SHARPNESS * buffer_misfit < linear_misfit;
    votes->linear += SHARPNESS * linear_misfit < buffer_misfit;
}

/* Noise bends a line one way and then the other, by more than the file's rounding does. */
static void vote_on_noise(Line line, Votes *votes)
{
    const Values *values = line.values;
    double rounding = 3.0 / (values->halves == values->count ? HALF_FLOAT_STEPS : UINT16_MAX);
    double bends[2];
    for (size_t i = 0; i < COUNT_OF(bends); i++)
        bends[i] = reading_at(line, i) - 2 * reading_at(line, i + 1) + reading_at(line, i + 2);
    if (isnan(bends[0] + bends[1]))
        return;
    votes->close++;
    votes->rough += bends[0] * bends[1] < 0 && fmin(fabs(bends[0]), fabs(bends[1])) > rounding;
}

static void vote_along(Line line, size_t room, Votes *votes)
{
    enum { LENGTH_MIN = 8, LONGER = 3 };
    if (room <= LENGTH_MIN || isnan(reading_at(line, 0)))
        return;
    vote_on_noise(line, votes);
    for (size_t length = LENGTH_MIN; length < room; length *= LONGER)
        vote_on_plane(line, length, votes);
}

static Votes take_votes(const Values *values)
{
    size_t width = (size_t)values->image->width, height = (size_t)values->image->height;
    Votes votes = {0};
    for (size_t i = 0; i < width * height; i += values->step) {
        vote_along((Line){values, i, 1}, width - i % width, &votes);
        vote_along((Line){values, i, width}, height - i / width, &votes);
    }
    return votes;
}

static bool wins(size_t votes, size_t against)
{
    return votes >= VOTES_MIN && votes > MAJORITY * against;
}

/* The sample may have missed a few values beyond 1. */
static bool has_any_beyond(const Values *values)
{
    for (size_t i = 0; i < image_pixel_count(values->image); i++)
        if (is_beyond(share_at(values, i)))
            return true;
    return false;
}

/* Why the values are no depth buffer, or NULL. */
static const char *reason_against_buffer(const Values *values)
{
    if (values->beyond)
        return "it has values above 1";
    if (!image_holds_floats(values->image) && values->count && !count_above(values, HUGS_NEAR))
        return "it would all lie at the near plane";
    Votes votes = take_votes(values);
    return wins(votes.linear, votes.buffer) ? "its planes would be curved" : NULL;
}

static EncodingVerdict check_stated_buffer(const Values *values, Notes *notes)
{
    const char *reason = reason_against_buffer(values);
    if (!reason)
        return ENCODING_FITS;
    notes_doubt(notes, 0,
                "%s: this looks like linear depth, not an OpenGL depth buffer, as %s; leave out "
                "--depth-encoding",
                values->image->label, reason);
    return ENCODING_IS_WRONG;
}

/*
 * What the values say against the encoding in use. Planes count only if `heeds_planes`, because
 * inverse depth is affine too.
 */
static EncodingVerdict weigh(const Values *values, bool heeds_planes)
{
    if (values->beyond || 4 * values->round > 3 * values->changes)
        return ENCODING_FITS;
    Votes votes = take_votes(values);
    bool has_background = image_holds_floats(values->image) && heeds_planes && !values->holes &&
                          values->background > 1 && 2 * count_above(values, 0.5) > values->count;
    /* A scan that was rendered again is rough, but no sensor's depth ends at exactly 1. */
    bool is_noisy = 3 * votes.rough > votes.close && !(has_background && is_crowded(values));
    if (wins(votes.linear, votes.buffer) || is_noisy)
        return ENCODING_FITS;
    /* Rounded linear depth also rises by equal steps here and there, but not in most runs. */
    if (heeds_planes && wins(votes.buffer, votes.linear) && 2 * votes.buffer > votes.sloping)
        return ENCODING_IS_WRONG;
    return is_crowded(values) || has_background ? ENCODING_IS_SUSPECT : ENCODING_IS_UNTOLD;
}

/* Integers are in doubt only if they crowd below the far value or give an implausible depth. */
static EncodingVerdict weigh_integers(const Values *values, const RgbdCamera *rgbd, bool has_scale)
{
    bool is_linear = rgbd->encoding == ENCODING_LINEAR;
    has_scale |= is_linear && !rgbd->scale_assumed;
    bool is_too_far =
        is_linear && 10 * count_above(values, TOO_FAR * rgbd->depth_scale / values->far_value) >=
                         9 * values->count;
    bool is_odd = has_scale ? is_too_far && is_crowded(values) : is_too_far || is_crowded(values);
    return is_odd ? weigh(values, is_too_far) : ENCODING_FITS;
}

EncodingVerdict z_buffer_check(const Image *depth, const RgbdCamera *rgbd,
                               const CameraChoices *choices, bool is_cleared, Notes *notes)
{
    bool is_float = image_holds_floats(depth), has_scale = choices->depth_scale > 0;
    if (is_float && has_scale)
        return ENCODING_FITS;
    Values values;
    find_values(&values, depth);
    if (rgbd->encoding == ENCODING_OPENGL)
        return check_stated_buffer(&values, notes);
    if (!values.count && !values.beyond)
        return ENCODING_IS_UNTOLD;
    EncodingVerdict verdict = is_float ? weigh(&values, rgbd->encoding != ENCODING_INVERSE)
                                       : weigh_integers(&values, rgbd, has_scale);
    if (verdict == ENCODING_IS_SUSPECT && is_cleared)
        return ENCODING_IS_UNTOLD;
    if (verdict < ENCODING_IS_SUSPECT)
        return verdict;
    if (is_float && has_any_beyond(&values))
        return ENCODING_FITS;
    const char *otherwise = has_scale ? " and no --depth-scale" : "";
    if (is_float)
        otherwise = rgbd->encoding == ENCODING_INVERSE ? ", or --depth-scale 1 if they are inverse"
                                                       : ", or --depth-scale 1 if they are metres";
    notes_doubt(notes, 0,
                "%s: the values stay below %.0f and look like an OpenGL depth buffer; give "
                "--depth-encoding opengl:NEAR,FAR with the renderer's clip planes in metres%s",
                depth->label, values.far_value, otherwise);
    return verdict;
}
