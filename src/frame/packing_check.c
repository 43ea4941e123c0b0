/*
 * Tells the order of packed bytes by smoothness: between neighbours on a surface, a higher byte
 * changes far less than a lower one.
 */
#include <stdio.h>
#include <string.h>

#include "frame/depth_sample.h"
#include "frame/encoding_check.h"

/*
 * Chosen margins. Adjacent bytes differ in activity by up to 256 times, less at edges. A view of a
 * few flat faces has few levels, and changes only at edges, where the order does not show.
 */
enum { ROUGHER_MIN = 4, LEVELS_MIN = 16 };

/*
 * In metres. Two bytes that are read as the low two of three give a scene 256 times too small.
 * CARLA's range is only assumed for a bare rgb24, and its views are never wholly this near.
 */
#define SHRUNK_MAX 0.1
#define SHRUNK_MAX_IN_CARLA 0.5
/* Read as the high two of three at a given scale, they give a scene 256 times too large. */
#define ENLARGED_MIN 50.0

/* The channel that two bytes leave unused. */
static int spare_channel(PackedLayout layout)
{
    return 3 - layout.channels[0] - layout.channels[1];
}

static bool is_constant(const ChannelSurvey *survey, int channel)
{
    return survey->levels[channel] <= 1;
}

static bool is_filler(const ChannelSurvey *survey, int channel)
{
    return is_constant(survey, channel) && survey->greatest[channel] % UINT8_MAX == 0;
}

static bool is_rougher(const ChannelSurvey *survey, int channel, int other)
{
    return survey->levels[channel] >= LEVELS_MIN &&
           survey->activity[channel] > ROUGHER_MIN * survey->activity[other];
}

/*
 * True if the highest byte that varies is far rougher than a lower one. The lowest of three may be
 * padding, so it counts only if the highest is about as rough as the middle one.
 */
static bool is_out_of_order(const ChannelSurvey *survey, PackedLayout layout)
{
    const int *channels = layout.channels;
    int top = layout.bytes - 1;
    while (top > 0 && is_constant(survey, channels[top]))
        top--;
    if (top == 0)
        return false;
    return is_rougher(survey, channels[top], channels[top - 1]) ||
           (is_rougher(survey, channels[top], channels[0]) &&
            2 * survey->activity[channels[top]] > survey->activity[channels[1]]);
}

static bool is_in_order(const ChannelSurvey *survey, PackedLayout layout)
{
    const int *channels = layout.channels;
    return is_rougher(survey, channels[0], channels[layout.bytes - 1]) &&
           !is_out_of_order(survey, layout) &&
           (layout.bytes == 3 || is_filler(survey, spare_channel(layout)));
}

typedef struct {
    char text[256];
} Remedy;

/* Beside --depth-scale an encoding takes no range. */
static void remedy_add(Remedy *remedy, DepthEncoding encoding, bool has_scale)
{
    size_t length = strlen(remedy->text);
    snprintf(remedy->text + length, sizeof remedy->text - length, "%s%s%s",
             length ? " or " : "give --depth-encoding ",
             encoding_name(encoding, (ClipPlanes){0}).text, has_scale ? "" : ":MIN,MAX");
}

static const char *range_hint(bool has_scale)
{
    return has_scale
               ? " (if black is not 0 m, add :MIN,MAX to it in place of --depth-scale)"
               : ", with the metres that black and white stand for (0,1000 in CARLA; 0,65.535 "
                 "for 16 bits of millimetres)";
}

/* Names the encodings whose order the picture shows. Empty if there are none. */
static Remedy fitting_encodings(const ChannelSurvey *survey, bool has_scale)
{
    Remedy remedy = {""};
    for (DepthEncoding encoding = ENCODING_BG16; encoding >= ENCODING_RGB24; encoding--) {
        PackedLayout layout = packed_layout(encoding);
        /* Three bytes read two alike only if the unused one is the highest, and is 0. */
        int high = layout.channels[layout.bytes - 1];
        bool has_two_bytes = *remedy.text && (survey->has_16_bit_far || survey->greatest[high] > 0);
        if (is_in_order(survey, layout) && !(layout.bytes == 3 && has_two_bytes))
            remedy_add(&remedy, encoding, has_scale);
    }
    return remedy;
}

bool packing_refuse_unstated(const Image *picture, const CameraChoices *choices, Error *error)
{
    if (packed_obstacle(picture, 2))
        return true;
    bool has_scale = choices->depth_scale > 0;
    ChannelSurvey survey = packed_survey(picture);
    Remedy remedy = fitting_encodings(&survey, has_scale);
    return !*remedy.text ||
           fail(error,
                "%s: this is a picture, not depth, but its channels look like the bytes of packed "
                "depth; %s%s, or give the 16-bit grey depth image",
                picture->label, remedy.text, range_hint(has_scale));
}

/* The encoding of the two bytes that a layout of three has from `first` up. */
static DepthEncoding encoding_of_two_bytes(PackedLayout layout, int first)
{
    DepthEncoding encoding = ENCODING_RG16;
    while (packed_layout(encoding).channels[0] != layout.channels[first] ||
           packed_layout(encoding).channels[1] != layout.channels[first + 1])
        encoding++;
    return encoding;
}

/* An unused channel alone is no sign, because a near scene leaves the high byte of three at 0. */
static EncodingVerdict check_three_bytes(const ChannelSurvey *survey, const Image *depth,
                                         const RgbdCamera *rgbd, const CameraChoices *choices,
                                         bool is_cleared, Notes *notes)
{
    PackedLayout layout = packed_layout(rgbd->encoding);
    int low = layout.channels[0], high = layout.channels[2];
    bool lacks_high = is_filler(survey, high);
    if (!lacks_high && !is_filler(survey, low))
        return ENCODING_FITS;
    DepthSample sample;
    depth_sample_take(&sample, depth, rgbd, NULL, NULL);
    if (!sample.count)
        return ENCODING_IS_UNTOLD;
    bool has_scale = choices->depth_scale > 0, has_planes = rgbd->planes.far > 0;
    double reach = depth_sample_quantile(&sample, 1) - rgbd->planes.near;
    bool is_shrunk =
        lacks_high && reach < (has_scale || has_planes ? SHRUNK_MAX : SHRUNK_MAX_IN_CARLA);
    bool is_enlarged = !lacks_high && has_scale && depth_sample_quantile(&sample, 0) > ENLARGED_MIN;
    bool is_wrong = survey->has_16_bit_far || (lacks_high && survey->greatest[high] > 0);
    if (!is_wrong && (is_cleared || !(is_shrunk || is_enlarged)))
        return ENCODING_IS_UNTOLD;
    Remedy remedy = {""};
    remedy_add(&remedy, encoding_of_two_bytes(layout, !lacks_high), has_scale);
    notes_doubt(notes, 0,
                "%s: one channel is unused, and the values look like 16 packed bits, not 24; %s%s",
                depth->label, remedy.text, range_hint(has_scale));
    return is_wrong ? ENCODING_IS_WRONG : ENCODING_IS_SUSPECT;
}

EncodingVerdict packing_check(const ChannelSurvey *survey, const Image *depth,
                              const RgbdCamera *rgbd, const CameraChoices *choices, bool is_cleared,
                              Notes *notes)
{
    PackedLayout layout = packed_layout(rgbd->encoding);
    bool drops_byte = layout.bytes == 2 && !is_filler(survey, spare_channel(layout));
    if (drops_byte || is_out_of_order(survey, layout)) {
        bool has_scale = choices->depth_scale > 0;
        Remedy remedy = fitting_encodings(survey, has_scale);
        notes_doubt(notes, 0, "%s: as %s, %s; %s%s", depth->label,
                    encoding_name(rgbd->encoding, (ClipPlanes){0}).text,
                    drops_byte ? "a channel that is in use would be left out"
                               : "the depth is noise, so its bytes are in another order",
                    *remedy.text ? remedy.text : "give the --depth-encoding that it was saved in",
                    *remedy.text ? range_hint(has_scale) : "");
        return ENCODING_IS_WRONG;
    }
    EncodingVerdict verdict =
        layout.bytes == 3 ? check_three_bytes(survey, depth, rgbd, choices, is_cleared, notes)
                          : ENCODING_FITS;
    return verdict == ENCODING_FITS && !is_in_order(survey, layout) ? ENCODING_IS_UNTOLD : verdict;
}
