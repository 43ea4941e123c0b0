/*
 * Tests an assumed depth unit and encoding against an image's values, by three kinds of evidence.
 *
 * Range: the 10th and 90th percentiles of depth must be plausible for an indoor sensor.
 *
 * Quantisation: a triangulating sensor resolves depth in steps of c z^2, with c = 0.00285 per metre
 * for a Kinect (Khoshelham and Oude Elberink, "Accuracy and Resolution of Kinect Depth Data for
 * Indoor Mapping Applications", 2012). The paper predicts the steps from c; we estimate c from the
 * number of distinct values. A unit that makes the scene k times too large makes c k times too
 * small.
 *
 * Bit patterns: raw disparity has 11 bits, and SUN RGB-D and the Kinect SDK store millimetres
 * shifted left by three bits.
 *
 * A bit pattern may select an encoding. An implausible range never changes the scale; it adds a
 * doubt. The one exception is floats in a unit that the camera's integer images are known to have.
 */
#include "frame/unit_check.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/params.h"
#include "frame/depth_sample.h"
#include "image/roles.h"

/* "Near" and "far" ignore a chosen tenth at each end, so that stray pixels do not decide. */
#define NEAR_QUANTILE 0.1
#define FAR_QUANTILE 0.9

/* In metres. A Kinect reads from about 0.4 to 10, and most rooms have something within 3. */
#define KINECT_NEAREST 0.35
#define KINECT_RANGE 10.0
#define ROOM_NEAR 3.0
#define ROOM_FAR 6.0
/* A frame almost wholly beyond or within these is suspect from any camera. */
#define TOO_FAR 20.0
#define TOO_NEAR 0.1
/* Floats from here on are likelier millimetres than metres, even where metres are the rule. */
#define FLOATS_TOO_FAR 200.0

/* Stored units per millimetre in SUN RGB-D, as in the Kinect for Windows SDK, and in TUM. */
enum { SUN_STEP = 8, TUM_STEP = 5 };

/* The Kinect's c. An estimate of about half of this or more confirms millimetres. */
#define KINECT_STEP 0.00285
#define MILLIMETRE_STEP_MIN (0.45 * KINECT_STEP)
#define STEP_TOLERANCE 0.3

/* Raw disparity has 11 bits, all set for no reading. Depth is infinite from about 1090 on. */
enum { DISPARITY_LIMIT = 1100, DISPARITY_NO_READING = 2047 };

/* An image with fewer distinct values than this is synthetic, and shows no quantisation. */
enum { LEVELS_MIN = 16 };

typedef struct {
    double near, middle, far;
} Range;

/*
 * Counts the readings at the greatest depth, if that is beyond a sensor's range and the other
 * readings vary. Such a value probably means "no reading". Otherwise returns 0.
 */
static size_t count_far_value(const DepthSample *sample)
{
    enum { COUNT_MIN = 4 };
    size_t rest = sample->count, levels = 0;
    while (rest > 0 && sample->metres[rest - 1] == sample->metres[sample->count - 1])
        rest--;
    for (size_t i = 1; i < rest; i++)
        levels += sample->metres[i] != sample->metres[i - 1];
    size_t shared = sample->count - rest;
    return levels >= LEVELS_MIN && shared >= COUNT_MIN && sample->metres[rest] >= KINECT_RANGE
               ? shared
               : 0;
}

/* A few such pixels are ordinary sensor noise, so only more than one in twenty raise a doubt. */
void unit_check_far_value(const DepthSample *sample, const char *label, Notes *notes)
{
    enum { ONE_IN = 20 };
    size_t shared = count_far_value(sample);
    if (shared * ONE_IN > sample->count)
        notes_doubt(notes, 0,
                    "%s: about %.0f%% of the pixels share one far value, %g m, as if it stood for "
                    "no reading; cut it off with --max-depth",
                    label, 100.0 * (double)shared / (double)sample->count,
                    sample->metres[sample->count - 1]);
}

/* False if the image has no reading. */
static bool find_range(const Image *depth, const RgbdCamera *rgbd, Range *range)
{
    DepthSample sample;
    depth_sample_take(&sample, depth, rgbd, NULL, NULL);
    sample.count -= count_far_value(&sample);
    if (sample.count)
        *range = (Range){depth_sample_quantile(&sample, NEAR_QUANTILE),
                         depth_sample_quantile(&sample, 0.5),
                         depth_sample_quantile(&sample, FAR_QUANTILE)};
    return sample.count > 0;
}

/*
 * Raw disparity is below about 1100, or exactly 2047 for no reading, which is rare among
 * millimetres. One pixel in a thousand may be damaged.
 */
static bool is_disparity(const Image *depth, bool is_swapped)
{
    size_t pixels = image_pixel_count(depth), zeros = 0, marks = 0, others = 0;
    for (size_t i = 0; i < pixels && others <= pixels / 1000; i++) {
        uint16_t stored = (uint16_t)image_sample(depth, i);
        unsigned value = is_swapped ? __builtin_bswap16(stored) : stored;
        zeros += value == 0;
        marks += value == DISPARITY_NO_READING;
        others += value >= DISPARITY_LIMIT && value != DISPARITY_NO_READING;
    }
    return others <= pixels / 1000 && marks > zeros && marks > pixels / 200 && marks < pixels;
}

/* Which values a 16-bit image holds. */
typedef struct {
    bool has[UINT16_MAX + 1];
    size_t count;
} Levels;

static void find_levels(const Image *depth, Levels *levels)
{
    *levels = (Levels){0};
    for (size_t i = 0, pixels = image_pixel_count(depth); i < pixels; i++)
        levels->has[image_sample(depth, i)] = true;
    levels->has[0] = levels->has[UINT16_MAX] = false;
    for (unsigned value = 1; value < UINT16_MAX; value++)
        levels->count += levels->has[value];
}

/* True for 80% of multiples of 8, for 10% of arbitrary millimetres, and for no value of TUM's. */
static bool is_step_of_8(unsigned number)
{
    return number % SUN_STEP == 0 && number % (SUN_STEP * TUM_STEP) != 0;
}

/*
 * Whether most values, and most differences between neighbours, are multiples of 8. The Kinect SDK
 * puts a player's number in the low three bits, so where a player fills the view only the latter
 * are.
 */
typedef struct {
    bool in_values, in_changes;
} StepsOf8;

static StepsOf8 find_steps_of_8(const Image *depth)
{
    size_t readings = 0, reading_multiples = 0, changes = 0, change_multiples = 0;
    size_t count = image_pixel_count(depth), step = depth_sample_step(depth, DEPTH_SAMPLE_SIZE);
    for (size_t i = 0; i < count; i += step) {
        int value = (int)image_sample(depth, i),
            next = i + 1 < count ? (int)image_sample(depth, i + 1) : 0;
        unsigned change = value && next ? (unsigned)abs(next - value) : 0;
        readings += value != 0;
        reading_multiples += is_step_of_8((unsigned)value);
        changes += change != 0;
        change_multiples += is_step_of_8(change);
    }
    return (StepsOf8){2 * reading_multiples > readings,
                      changes >= LEVELS_MIN && 2 * change_multiples > changes};
}

/*
 * True if the pixels with low bits set could be players: within the sensor's range, where its steps
 * are below 5 cm. SUN RGB-D's depth beyond 8.192 m, misread as a player, would lie at the lens or
 * have steps of over 15 cm.
 */
static bool low_bits_suit_players(const Levels *levels)
{
    enum { STEP_MAX_MM = 100 };
    unsigned last = 0, finest = 0, low_bits = 0;
    for (unsigned value = 1; value < UINT16_MAX; value++) {
        unsigned millimetres = plain_depth_bits(value, STORED_SHIFTED);
        if (!levels->has[value] || value % SUN_STEP == 0 || millimetres == 0)
            continue;
        if (millimetres < 1000 * KINECT_NEAREST)
            return false;
        if (last && millimetres > last && (!finest || millimetres - last < finest))
            finest = millimetres - last;
        last = millimetres;
        low_bits |= value % SUN_STEP;
    }
    return finest <= STEP_MAX_MM || low_bits > 1;
}

/*
 * Tells the two shifted encodings apart by the low three bits; ENCODING_UNSTATED if neither fits.
 * SUN RGB-D rotates its high bits there, so only bit 0 is ever set, and only in scenes that reach
 * nearly 8.192 m. The Kinect SDK stores a player's number there, reads up to 4 m, and has special
 * values for pixels that it cannot read.
 */
static DepthEncoding encoding_of_low_bits(const Levels *levels)
{
    enum { SDK_FARTHEST_MM = 4000, NEARLY_8_M_MM = 7000, SDK_UNKNOWN = 0xFFF8 };
    unsigned low_bits = 0, farthest = 0;
    bool has_marks = false;
    for (unsigned value = 1; value < UINT16_MAX; value++) {
        if (!levels->has[value])
            continue;
        unsigned millimetres = plain_depth_bits(value, STORED_SHIFTED);
        low_bits |= value % SUN_STEP;
        has_marks |= value >= SUN_STEP && millimetres == 0;
        farthest = MAX(farthest, millimetres);
    }
    bool has_unknown = levels->has[SDK_UNKNOWN] && farthest < NEARLY_8_M_MM;
    bool has_sign =
        low_bits > 1 || has_unknown || (farthest <= SDK_FARTHEST_MM && (low_bits || has_marks));
    if (has_sign && low_bits_suit_players(levels))
        return ENCODING_KINECT_SDK;
    return low_bits == 0 || (low_bits == 1 && farthest >= NEARLY_8_M_MM) ? ENCODING_SUN
                                                                         : ENCODING_UNSTATED;
}

/* Estimates c from the distinct values between two depths, read as millimetres. NaN if too few. */
static double step_between(const Levels *levels, double near, double far)
{
    unsigned first = (unsigned)lround(1000 * near), last = (unsigned)lround(1000 * far), count = 0;
    for (unsigned value = first + 1; value <= last && value < UINT16_MAX; value++)
        count += levels->has[value];
    return count >= LEVELS_MIN / 4 ? (1 / near - 1 / far) / count : NAN;
}

static bool has_steps_of_tum(const Levels *levels, Range range)
{
    double steps[] = {step_between(levels, range.near, range.middle),
                      step_between(levels, range.middle, range.far)};
    return fabs(steps[0] * TUM_STEP / KINECT_STEP - 1) < STEP_TOLERANCE &&
           fabs(steps[1] * TUM_STEP / KINECT_STEP - 1) < STEP_TOLERANCE;
}

static void doubt_unit(const Image *depth, const RgbdCamera *rgbd, Range range, const char *remedy,
                       Notes *notes)
{
    notes_doubt(notes, 0,
                "%s: nothing states its unit, and at %g a metre most of the depth would lie from "
                "%.3g to %.3g m; %s",
                depth->label, rgbd->depth_scale, range.near, range.far, remedy);
}

static void use_encoding(Image *depth, RgbdCamera *rgbd, DepthEncoding encoding, Notes *notes)
{
    rgbd->encoding = encoding;
    if (encoding == ENCODING_DISPARITY)
        image_fix_disparity_order(depth, false);
    static const char *const readings[][2] = {
        [ENCODING_SUN] = {"8 times millimetres, as SUN RGB-D's and the Kinect SDK's", "sun"},
        [ENCODING_KINECT_SDK] = {"millimetres above a player's number", "kinect-sdk"},
        [ENCODING_DISPARITY] = {"a Kinect's raw disparity", "disparity"}};
    if (encoding != ENCODING_LINEAR)
        notes_add(notes, NOTE_INFO, "the values are %s, and are read as --depth-encoding %s",
                  readings[encoding][0], readings[encoding][1]);
}

#define GIVE_SCALE                                                                                 \
    "give --depth-scale (1000 for millimetres, 5000 for TUM and ICL-NUIM) or --depth-encoding"

/*
 * True if integers read as millimetres lie too far away. If anything is near, millimetres are
 * right, because the other usual units would put it closer than a sensor can read.
 */
static bool is_too_far(const Image *depth, const RgbdCamera *rgbd, Range range)
{
    if (range.near < TUM_STEP * KINECT_NEAREST || range.near > TOO_FAR || depth->type != SAMPLE_U16)
        return range.near > TOO_FAR;
    bool is_far = range.far > KINECT_RANGE || (range.near > ROOM_NEAR && range.far > ROOM_FAR);
    if (!is_far && !rgbd->camera_assumed)
        return false;
    Levels levels;
    find_levels(depth, &levels);
    if (rgbd->camera_assumed && (range.far > KINECT_RANGE || has_steps_of_tum(&levels, range)))
        return true;
    return is_far && step_between(&levels, range.near, range.far) < MILLIMETRE_STEP_MIN;
}

static UnitVerdict judge_millimetres(Image *depth, RgbdCamera *rgbd, Range range, bool may_choose,
                                     Notes *notes)
{
    may_choose &= depth->type == SAMPLE_U16;
    if (may_choose &&
        (is_disparity(depth, false) || (image_order_is_open(depth) && is_disparity(depth, true)))) {
        use_encoding(depth, rgbd, ENCODING_DISPARITY, notes);
        return UNIT_IS_JUDGED;
    }
    bool is_wrong = range.far < TOO_NEAR || is_too_far(depth, rgbd, range), may_be_sun = false;
    StepsOf8 steps = may_choose ? find_steps_of_8(depth) : (StepsOf8){0};
    bool has_steps = steps.in_values || steps.in_changes;
    if (has_steps || (may_choose && range.near == range.far)) {
        Levels levels;
        find_levels(depth, &levels);
        DepthEncoding encoding = encoding_of_low_bits(&levels);
        bool is_in_range = range.near > SUN_STEP * KINECT_NEAREST,
             varies = levels.count >= LEVELS_MIN;
        /* At some depths a Kinect's own steps are multiples of 8 mm, so check their size too. */
        double step = step_between(&levels, range.near, range.far);
        bool is_shown = encoding == ENCODING_SUN
                            ? steps.in_values && (is_wrong || varies)
                            : has_steps && (isnan(step) ? is_wrong : step < MILLIMETRE_STEP_MIN);
        if (encoding && is_shown && is_in_range && levels.count > 1) {
            use_encoding(depth, rgbd, encoding, notes);
            return UNIT_IS_JUDGED;
        }
        /* A flat or very near view cannot rule SUN RGB-D's encoding out. */
        may_be_sun = encoding == ENCODING_SUN && (is_in_range || varies);
    }
    if (is_wrong)
        doubt_unit(depth, rgbd, range, GIVE_SCALE, notes);
    bool is_plain = range.near < TUM_STEP * KINECT_NEAREST && range.far > 0.001 * DISPARITY_LIMIT;
    return may_be_sun ? UNIT_IS_OPEN : is_plain ? UNIT_IS_PLAIN : UNIT_IS_JUDGED;
}

static void judge_floats(const Image *depth, RgbdCamera *rgbd, Range range, Notes *notes)
{
    double scale = rgbd->integer_scale;
    if (scale > 1 && range.near > FLOATS_TOO_FAR && range.near < TOO_FAR * scale) {
        rgbd->depth_scale = scale;
        notes_add(notes, NOTE_DETAIL,
                  "the floats are too large for metres, so the camera's %g a metre applies", scale);
    } else if (range.far < TOO_NEAR ||
               range.near > (rgbd->is_metres_by_ros ? FLOATS_TOO_FAR : TOO_FAR)) {
        doubt_unit(depth, rgbd, range, "give --depth-scale (1 for metres, 1000 for millimetres)",
                   notes);
    }
}

static void use_known(Image *depth, RgbdCamera *rgbd, UnitReading known, Range range, Notes *notes)
{
    rgbd->depth_scale = known.depth_scale;
    /* The SDK's frames look like SUN RGB-D's until a player or a special value appears. */
    if (known.encoding == ENCODING_SUN) {
        Levels levels;
        find_levels(depth, &levels);
        DepthEncoding own = encoding_of_low_bits(&levels);
        StepsOf8 steps = own == ENCODING_KINECT_SDK ? find_steps_of_8(depth) : (StepsOf8){0};
        if (steps.in_values || steps.in_changes)
            known.encoding = own;
        else if (own != ENCODING_SUN)
            doubt_unit(depth, rgbd, range, GIVE_SCALE, notes);
    }
    use_encoding(depth, rgbd, known.encoding, notes);
}

UnitVerdict unit_check(Image *depth, RgbdCamera *rgbd, UnitReading known,
                       const CameraChoices *choices, Notes *notes)
{
    Range range;
    bool is_float = image_holds_floats(depth);
    /* What other frames have shown applies only to images of the same sample type and scale. */
    known.is_known &= is_float
                          ? known.encoding == ENCODING_LINEAR &&
                                (known.depth_scale == 1 || known.depth_scale == rgbd->integer_scale)
                          : known.depth_scale == rgbd->depth_scale && depth->type == SAMPLE_U16;
    if (rgbd->scale_assumed && known.is_known && known.encoding == ENCODING_LINEAR) {
        rgbd->depth_scale = known.depth_scale;
        return UNIT_IS_JUDGED;
    }
    if (!find_range(depth, rgbd, &range))
        return UNIT_IS_UNSEEN;
    if (!rgbd->scale_assumed || choices->stated & STATED_AS_GIVEN) {
        if (rgbd->planes.far == 0 && (range.near > TOO_FAR || range.far < TOO_NEAR))
            notes_add(notes, NOTE_WARNING_ONCE,
                      "%s: at %g units a metre, as given, half of the depth is %s %.3g m",
                      depth->label, rgbd->depth_scale, range.far < TOO_NEAR ? "within" : "beyond",
                      range.middle);
        return UNIT_IS_PLAIN;
    }
    if (known.is_known) {
        use_known(depth, rgbd, known, range, notes);
    } else if (is_float) {
        judge_floats(depth, rgbd, range, notes);
    } else if (rgbd->depth_scale == 1000) {
        return judge_millimetres(depth, rgbd, range, !choices->calibration.encoding, notes);
    } else if (range.near < KINECT_NEAREST || range.far * TUM_STEP < ROOM_FAR) {
        /* TUM's unit was assumed from the folder's layout, but millimetres would fit too. */
        doubt_unit(depth, rgbd, range, GIVE_SCALE, notes);
    }
    return UNIT_IS_JUDGED;
}
