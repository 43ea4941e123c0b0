#include "cli/info.h"

#include <math.h>
#include <stdlib.h>

#include "cli/describe.h"
#include "cli/json_line.h"
#include "cli/messages.h"
#include "container/ros.h"
#include "plan/survey.h"

void info_print_line(const char *title, const char *text)
{
    printf("%-14s", title);
    put_as_text(stdout, text, false);
    putchar('\n');
}

/* A RealSense records each of its settings as a stream. Only -v lists those. */
static bool is_clutter(const StreamSurvey *stream)
{
    return !stream->use && !stream->encoding && ros_is_realsense_topic(stream->name);
}

static void print_streams(const Survey *survey, bool in_full)
{
    const char *title = "streams";
    size_t left_out = 0;
    for (size_t i = 0; i < survey->stream_count; i++) {
        const StreamSurvey *stream = &survey->streams[i];
        if (!in_full && is_clutter(stream)) {
            left_out++;
            continue;
        }
        Phrase line = {""};
        phrase_add(&line, "%s: %zu of %s", stream->name, stream->count, stream->type);
        if (stream->width)
            phrase_add(&line, ", %dx%d", stream->width, stream->height);
        if (stream->encoding && *stream->encoding && strcmp(stream->encoding, stream->type) != 0)
            phrase_add(&line, ", %s", stream->encoding);
        if (stream->use)
            phrase_add(&line, " (used as %s)", stream->use);
        info_print_line(title, line.text);
        title = "";
    }
    if (left_out)
        printf("%-14sand %zu of settings and metadata, which -v lists\n", title, left_out);
}

static void print_camera(const char *title, const Camera *camera, const char *source)
{
    Phrase line = describe_camera_numbers(camera);
    if (source)
        phrase_add(&line, "; from %s", source);
    info_print_line(title, line.text);
}

static void print_cameras(const RgbdCamera *rgbd)
{
    Phrase unit = {""}, extrinsics = {""};
    print_camera("depth camera", &rgbd->depth, rgbd->source);
    if (rgbd->color_source == COLOR_SECOND_CAMERA) {
        print_camera("color camera", &rgbd->color, NULL);
        phrase_add(&extrinsics, "the colour camera is %.1f mm away, and turned %.2f degrees",
                   1000 * transform_distance(&rgbd->color_from_depth),
                   transform_angle(&rgbd->color_from_depth) * 180 / M_PI);
        info_print_line("extrinsics", extrinsics.text);
    } else if (rgbd->color_source != COLOR_ABSENT) {
        info_print_line("color camera", "the depth camera's view");
    }
    phrase_add(&unit, "%g a metre%s", rgbd->depth_scale, rgbd->scale_assumed ? ", assumed" : "");
    if (rgbd->planes.far > 0)
        info_print_line("depth unit", encoding_name(rgbd->encoding, rgbd->planes).text);
    else
        info_print_line("depth unit",
                        encoding_is_disparity(rgbd->encoding) ? "disparity" : unit.text);
}

static void print_text(const Survey *survey, bool in_full)
{
    const Recording *recording = &survey->source.recording;
    Phrase frames = {""};
    phrase_add(&frames, "%zu", recording->count);
    if (!isnan(survey->duration))
        phrase_add(&frames, " in %.3f s", survey->duration);
    info_print_line("recording", survey->choices.recording);
    info_print_line("format", recording->layout);
    print_streams(survey, in_full);
    if (recording->count) {
        info_print_line("frames", frames.text);
        if (survey->has_frame)
            print_cameras(&survey->frame.rgbd);
        info_print_line("poses",
                        survey->source.poses.source ? survey->source.poses.source : "none");
    }
    for (int i = 0; i < survey->notes.count; i++)
        if (survey->notes.items[i].level >= NOTE_WARNING)
            info_print_line("warning", survey->notes.items[i].text);
    if (survey->problem)
        info_print_line("problem", survey->problem);
}

/* In the rest of this file, NULL means that memory ran out; json_pack passes it on. */

static json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* Appends the item and returns the array. On failure it frees both and returns NULL. */
static json_t *with_item(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *numbers_json(const double *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = with_item(array, number_or_null(values[i]));
    return array;
}

static json_t *camera_json(const Camera *camera)
{
    return json_pack("{s:i, s:i, s:o, s:o, s:o, s:o, s:o, s:o}", "width", camera->width, "height",
                     camera->height, "fx", number_or_null(camera->fx), "fy",
                     number_or_null(camera->fy), "cx", number_or_null(camera->cx), "cy",
                     number_or_null(camera->cy), "skew", number_or_null(camera->shear * camera->fx),
                     "distortion", numbers_json(camera->lens.terms, LENS_TERMS));
}

static json_t *extrinsics_json(const Transform *transform)
{
    json_t *rows = json_array();
    for (int i = 0; i < 3; i++)
        rows = with_item(rows, numbers_json(transform->m[i], 4));
    return rows;
}

static json_t *streams_json(const Survey *survey)
{
    json_t *array = json_array();
    for (size_t i = 0; i < survey->stream_count; i++) {
        const StreamSurvey *s = &survey->streams[i];
        array = with_item(
            array, json_pack("{s:o, s:o, s:I, s:o, s:o, s:o, s:s?}", "name", json_text(s->name),
                             "type", json_text(s->type), "count", (json_int_t)s->count, "width",
                             s->width ? json_integer(s->width) : json_null(), "height",
                             s->width ? json_integer(s->height) : json_null(), "encoding",
                             json_text(s->encoding), "use", s->use));
    }
    return array;
}

static json_t *warnings_json(const Notes *notes)
{
    json_t *array = json_array();
    for (int i = 0; i < notes->count; i++)
        if (notes->items[i].level >= NOTE_WARNING)
            array = with_item(array, json_text(notes->items[i].text));
    return array;
}

static json_t *survey_json(const Survey *survey)
{
    const Recording *recording = &survey->source.recording;
    const RgbdCamera *rgbd = &survey->frame.rgbd;
    bool has_cameras = survey->has_frame,
         has_color = has_cameras && rgbd->color_source != COLOR_ABSENT;
    bool has_unit = has_cameras && !encoding_is_disparity(rgbd->encoding) && rgbd->planes.far == 0;
    EncodingName encoding = encoding_name(rgbd->encoding, rgbd->planes);
    // clang-format off
    return json_pack("{s:o, s:o, s:o, s:I, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}",
        "recording", json_text(survey->choices.recording),
        "format", json_text(recording->layout),
        "streams", streams_json(survey),
        "frames", (json_int_t)recording->count,
        "duration", number_or_null(survey->duration),
        "camera", json_text(has_cameras ? rgbd->source : NULL),
        "depth_camera", has_cameras ? camera_json(&rgbd->depth) : json_null(),
        "color_camera", has_color ? camera_json(&rgbd->color) : json_null(),
        "depth_to_color", has_color ? extrinsics_json(&rgbd->color_from_depth) : json_null(),
        "depth_scale", number_or_null(has_unit ? rgbd->depth_scale : NAN),
        "depth_encoding", json_text(has_cameras ? encoding.text : NULL),
        "poses", json_text(survey->source.poses.source),
        "warnings", warnings_json(&survey->notes),
        "problem", json_text(survey->problem));
    // clang-format on
}

bool info_print(const Command *command, Error *error)
{
    Survey survey;
    bool ok = survey_open(&survey, &command->settings, error);
    notes_add_all(&survey.notes, &command->notes);
    if (ok && command->settings.prints_json)
        ok = json_print(survey_json(&survey), error);
    else if (ok)
        print_text(&survey, command->verbose);
    survey_close(&survey);
    return ok;
}
