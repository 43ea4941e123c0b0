#include "plan/survey.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "container/pictures.h"
#include "plan/trial.h"

/* Keeps the first problem with the input. False for any other error. */
static bool keep_problem(Survey *survey, Error *error)
{
    return error->kind == ERROR_INPUT &&
           (survey->problem || (survey->problem = pool_format(&survey->source.recording.strings,
                                                              error, "%s", error->message)));
}

/* Any colour image shows that camera, even if it is not this frame's. */
static void ensure_color(const Recording *recording, FrameInfo *frame)
{
    const OpenCapture *open = frame->lacks_color ? recording->captures.captures : NULL;
    const Stream *color = open ? open->capture.color : NULL;
    if (color)
        frame->color = image_in_message(color, color->facts.index, color->name);
    FOR_EACH_FRAME (other, recording)
        if (!open && frame->lacks_color && !frame->color.name)
            frame->color = other->color;
}

static bool load_frame(Survey *survey, const Settings *settings, Error *error)
{
    Frame *frame = &survey->frame;
    if (frame->info.problem)
        return fail(error, "%s", frame->info.problem);
    if (!source_complete(&survey->source, &frame->info, &frame->notes, error) ||
        !frame_locate(&frame->info, &frame->notes, error))
        return false;
    ensure_color(&survey->source.recording, &frame->info);
    frame->info.camera.focal.is_sought = settings_seek_focal(settings);
    return frame_load(frame, &settings->load, &settings->processing, error);
}

static bool load_first_frame(Survey *survey, const Settings *settings, Error *error)
{
    enum { TRIES = 8 };
    Frame *frame = &survey->frame;
    FrameInfo *next;
    for (int i = 0; i < TRIES && !survey->has_frame &&
                    source_next(&survey->source, NULL, &next, error) == NEXT_FRAME;
         i++) {
        frame->info = *next;
        frame->notes.count = 0;
        survey->has_frame = load_frame(survey, settings, error);
        if (!survey->has_frame && !keep_problem(survey, error))
            return false;
    }
    notes_add_all(&survey->notes, &frame->notes);
    return true;
}

static bool add_stream(Survey *survey, StreamSurvey stream, Error *error)
{
    return ARRAY_APPEND(survey->streams, survey->stream_count, error, stream);
}

static const char *use_of(const Stream *stream, const Capture *capture)
{
    return stream == capture->depth                ? "depth"
           : stream == capture->color              ? "color"
           : stream == capture->depth_camera.infos ? "depth camera"
           : stream == capture->color_camera.infos ? "color camera"
           : stream == capture->units              ? "depth unit"
                                                   : NULL;
}

static bool survey_container(Survey *survey, const Captures *captures, Error *error)
{
    static const Capture none;
    const Container *container = &captures->containers->container;
    const Capture *capture = captures->captures ? &captures->captures->capture : &none;
    FOR_EACH_STREAM (stream, container) {
        const StreamFacts *facts = &stream->facts;
        bool has_images = stream_holds_images(stream);
        if ((has_images && !pictures_probe(stream, error)) ||
            !add_stream(
                survey,
                (StreamSurvey){stream->name, stream->type, has_images ? facts->encoding.text : NULL,
                               use_of(stream, capture), stream->count, facts->width, facts->height},
                error))
            return false;
    }
    const Stream *depth = capture->depth;
    Moment first, last;
    if (depth && !container->lacks_clock) {
        bool has_stamps = stamp_read(depth, 0, &first, error) &&
                          stamp_read(depth, depth->count - 1, &last, error);
        survey->duration =
            seconds_of(has_stamps ? last.stamp - first.stamp
                                  : depth->messages[depth->count - 1].time - depth->messages->time);
    }
    survey->problem =
        survey->problem ? survey->problem : recording_damage(&survey->source.recording);
    return true;
}

static bool add_folder_stream(Survey *survey, const EncodedImage *first, const Image *image,
                              const char *use, size_t count, Error *error)
{
    static const char *const formats[] = {
        [IMAGE_PNG] = "PNG",    [IMAGE_JPEG] = "JPEG", [IMAGE_PNM] = "PNM",   [IMAGE_TIFF] = "TIFF",
        [IMAGE_NPY] = "NPY",    [IMAGE_EXR] = "EXR",   [IMAGE_BMP] = "BMP",   [IMAGE_WEBP] = "WebP",
        [IMAGE_PFM] = "PFM",    [IMAGE_CSV] = "CSV",   [IMAGE_BARE] = "bare", [IMAGE_RAW] = "raw",
        [IMAGE_VIDEO] = "video"};
    static const char *const grey[] = {[SAMPLE_U8] = "mono8", "16UC1", [SAMPLE_F32] = "32FC1"};
    Path folder = path_folder(first->path);
    const char *name = first->video ? first->path : folder.text;
    StreamSurvey stream = {pool_format(&survey->source.recording.strings, error, "%s", name),
                           "files", .use = use, .count = count};
    if (survey->has_frame) {
        stream.type = formats[image->format];
        stream.encoding = image->channels == 1       ? grey[image->type]
                          : image->type == SAMPLE_U8 ? "rgb8"
                                                     : "rgb16";
        stream.width = image->width;
        stream.height = image->height;
    }
    return stream.name && add_stream(survey, stream, error);
}

static bool survey_folder(Survey *survey, Recording *recording, Error *error)
{
    const FrameInfo *first = recording->frames, *first_colored = NULL;
    size_t colored = 0;
    FOR_EACH_FRAME (frame, recording)
        if (frame->color.name && colored++ == 0)
            first_colored = frame;
    if (!recording_read_names(recording, error))
        return false;
    const Column *times = series_time_column(&recording->names);
    survey->duration = times ? times->max - times->min : NAN;
    return add_folder_stream(survey, &first->depth, &survey->frame.depth, "depth",
                             recording->depths.count, error) &&
           (!first_colored || add_folder_stream(survey, &first_colored->color, &survey->frame.color,
                                                "color", colored, error));
}

bool survey_open(Survey *survey, const Settings *settings, Error *error)
{
    *survey = (Survey){settings->source, .duration = NAN};
    survey->choices.wants_poses = survey->choices.poses.only_looks = true;
    survey->choices.saves_poses = false;
    Source *source = &survey->source;
    Recording *recording = &source->recording;
    bool is_open = source_open(source, &survey->choices, &survey->notes, error);
    bool is_container = recording->captures.containers != NULL;
    if (!is_open && !is_container && recording->count == 0)
        return false;
    /* A run that uses no poses does not mind what is wrong with them. */
    bool concerns_poses =
        source->poses.choices.only_looks && !settings->source.mask && !settings->source.labels;
    if (!is_open && concerns_poses && !settings->source.wants_poses && error->kind == ERROR_INPUT)
        notes_add(&survey->notes, NOTE_WARNING, "%s", error->message);
    else if (!is_open && !keep_problem(survey, error))
        return false;
    if (!is_open)
        source->poses.source = NULL;
    if (is_open && !trial_settle_defaults(source, settings, error) && !keep_problem(survey, error))
        return false;
    return load_first_frame(survey, settings, error) &&
           (is_container ? survey_container(survey, &recording->captures, error)
                         : survey_folder(survey, recording, error));
}

void survey_close(Survey *survey)
{
    free(survey->streams);
    frame_free(&survey->frame);
    source_close(&survey->source);
}
