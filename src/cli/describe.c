#include "cli/describe.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/path.h"

void phrase_add(Phrase *phrase, const char *format, ...)
{
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
    va_end(arguments);
}

Phrase describe_size(const double size[3])
{
    Phrase text = {""};
    double longest = fmax(size[0], fmax(size[1], size[2]));
    int decimals = longest < 1 ? 3 : longest < 10 ? 2 : 1;
    phrase_add(&text, "%.*f x %.*f m, %.*f m high", decimals, size[0], decimals, size[1], decimals,
               size[2]);
    return text;
}

Phrase describe_counts(size_t points, size_t faces)
{
    Phrase phrase = {""};
    phrase_add(&phrase, "%zu point%s", points, points == 1 ? "" : "s");
    if (faces)
        phrase_add(&phrase, ", %zu faces", faces);
    return phrase;
}

Phrase describe_losses(const PixelCounts *counts, bool in_full)
{
    static const char *const reasons[PIXEL_STATUS_COUNT] = {
        [PIXEL_NO_READING] = "with no reading",
        [PIXEL_TOO_NEAR] = "too near",
        [PIXEL_TOO_FAR] = "too far",
        [PIXEL_MASKED] = "masked",
        [PIXEL_NO_RAY] = "outside the lens model",
        [PIXEL_EDGE] = "at edges",
        [PIXEL_UNCOLORED_DROPPED] = "unseen by the colour camera",
        [PIXEL_CROPPED] = "outside --crop",
        [PIXEL_MOVED] = "on moving objects"};
    Phrase phrase = {""};
    if (counts->pixels[PIXEL_UNCOLORED])
        phrase_add(&phrase, "; %zu pixels uncoloured", counts->pixels[PIXEL_UNCOLORED]);
    const char *lead = "; pixels dropped:";
    for (int status = PIXEL_NO_READING + !in_full; status < PIXEL_STATUS_COUNT; status++) {
        if (counts->pixels[status]) {
            phrase_add(&phrase, "%s %zu %s", lead, counts->pixels[status], reasons[status]);
            lead = ",";
        }
    }
    return phrase;
}

Phrase describe_dropped_faces(const DroppedFaces *dropped)
{
    const struct {
        size_t count;
        const char *reason;
    } kinds[] = {{dropped->contradicted, "that other frames saw through"},
                 {dropped->seldom_seen, "seen too seldom"},
                 {dropped->in_specks, "in specks"}};
    Phrase phrase = {""};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].count)
            phrase_add(&phrase, "%s %zu %s",
                       *phrase.text ? "," : "; faces dropped:", kinds[i].count, kinds[i].reason);
    return phrase;
}

Phrase describe_frame(const FrameReport *report, bool in_full)
{
    const PixelCounts *counts = &report->counts;
    Phrase phrase = describe_counts(report->points, report->faces);
    phrase_add(&phrase, ", %.3f to %.3f m%s", counts->nearest, counts->farthest,
               describe_losses(counts, in_full).text);
    return phrase;
}

Phrase describe_camera_numbers(const Camera *camera)
{
    Phrase phrase = {""};
    phrase_add(&phrase, "%dx%d, fx %.9g, fy %.9g, cx %.9g, cy %.9g", camera->width, camera->height,
               camera->fx, camera->fy, camera->cx, camera->cy);
    if (camera->shear != 0)
        phrase_add(&phrase, ", skew %.9g", camera->shear * camera->fx);
    for (int i = 0; i < LENS_TERMS && lens_distorts(&camera->lens); i++)
        phrase_add(&phrase, "%s%.9g", i ? " " : ", lens ", camera->lens.terms[i]);
    return phrase;
}

Phrase describe_cameras(const RgbdCamera *rgbd, bool in_full)
{
    Phrase phrase = {""};
    phrase_add(&phrase, "camera %s (",
               in_full || !*path_name(rgbd->source) ? rgbd->source : path_name(rgbd->source));
    if (in_full)
        phrase_add(&phrase, "%s", describe_camera_numbers(&rgbd->depth).text);
    else
        phrase_add(&phrase, "f %.4g%s", rgbd->depth.fx,
                   lens_distorts(&rgbd->depth.lens) ? ", lens" : "");
    if (encoding_is_disparity(rgbd->encoding))
        phrase_add(&phrase, ", disparity)");
    else if (rgbd->planes.far > 0)
        phrase_add(&phrase, ", %s)", encoding_name(rgbd->encoding, rgbd->planes).text);
    else if (rgbd->encoding == ENCODING_INVERSE)
        phrase_add(&phrase, ", z = %g / value)", rgbd->depth_scale);
    else
        phrase_add(&phrase, ", %g units/m%s%s)", rgbd->depth_scale,
                   rgbd->scale_assumed && !rgbd->camera_assumed && rgbd->depth_scale != 1
                       ? " by default"
                       : "",
                   rgbd->encoding == ENCODING_SUN          ? ", bits rotated"
                   : rgbd->encoding == ENCODING_KINECT_SDK ? ", above player bits"
                                                           : "");
    if (rgbd->color_source != COLOR_SECOND_CAMERA)
        return phrase;
    phrase_add(&phrase, " and %s colour camera %.1f mm away",
               rgbd->color_origin ? rgbd->color_origin : "a",
               1000 * transform_distance(&rgbd->color_from_depth));
    if (in_full)
        phrase_add(&phrase, " (%s)", describe_camera_numbers(&rgbd->color).text);
    return phrase;
}
