#include "plan/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frame/load.h"
#include "frame/unit_check.h"
#include "match/names.h"
#include "text/words.h"

/*
 * Several frames vote, so that one odd view, such as one down a corridor, cannot decide the unit.
 */
enum { TRIED_MAX = 5, PLAIN_SUFFICES = 2 };

typedef struct {
    int without_camera, with_camera;
    int against; /* frames whose depth contradicts the unit */
    int votes_for[TRIED_MAX];
    UnitReading readings[TRIED_MAX];
    int plain;       /* frames that leave no doubt of the default unit */
    bool is_stated;  /* the camera and the unit are given, so nothing is assumed */
    bool needs_look; /* at the frames' values */
    int encodings[ENCODING_IS_WRONG + 1]; /* how many frames gave each verdict */
    Error camera_error, unit_error, encoding_error;
} Tally;

static void vote(Tally *tally, UnitReading reading)
{
    int at = 0;
    while (tally->readings[at].is_known && (tally->readings[at].encoding != reading.encoding ||
                                            tally->readings[at].depth_scale != reading.depth_scale))
        at++;
    tally->readings[at] = reading;
    tally->votes_for[at]++;
}

static int encoding_doubts(const Tally *tally)
{
    return tally->encodings[ENCODING_IS_SUSPECT] + tally->encodings[ENCODING_IS_WRONG];
}

static void try_encoding(Tally *tally, Frame *frame, const CameraChoices *choices)
{
    Error error;
    EncodingVerdict verdict = frame_check_encoding(frame, choices);
    bool is_settled = notes_settle(&frame->notes, choices->stated, &error);
    if (!is_settled && encoding_doubts(tally) == 0)
        tally->encoding_error = error;
    if (!is_settled || verdict == ENCODING_FITS)
        tally->encodings[verdict]++;
}

/* Even beside a stated camera and unit, floats and a simulator's encoding need a look. */
static bool may_be_misread(const FrameInfo *frame, const CameraChoices *choices)
{
    return encoding_takes_planes(choices->calibration.encoding) ||
           (choices->depth_scale == 0 && !frame->camera.read &&
            !words_match_suffix(frame->depth.name, "png|pgm"));
}

/* A frame that cannot be read has no vote. It fails by itself when its turn comes. */
static void try_frame(Tally *tally, Frame *frame, const LoadChoices *choices)
{
    Error error;
    Calibration found;
    if (frame->info.problem || frame->info.camera.file ||
        !frame_calibration(&frame->info, &found, &frame->notes, &error))
        return;
    tally->is_stated = !rgbd_camera_needs_defaults(&found, &choices->cameras);
    tally->needs_look = !tally->is_stated || may_be_misread(&frame->info, &choices->cameras);
    frame->info.color = (EncodedImage){0};
    if (!tally->needs_look || !frame_load_images(frame, choices, &error))
        return;
    if (!frame_resolve_cameras(frame, &choices->cameras, &error)) {
        if (!tally->is_stated && tally->without_camera++ == 0)
            tally->camera_error = error;
        return;
    }
    tally->with_camera++;
    try_encoding(tally, frame, &choices->cameras);
    if (tally->is_stated)
        return;
    UnitVerdict verdict =
        unit_check(&frame->depth, &frame->rgbd, (UnitReading){0}, &choices->cameras, &frame->notes);
    tally->plain += verdict == UNIT_IS_PLAIN;
    if (!notes_settle(&frame->notes, choices->cameras.stated, &error)) {
        if (tally->against++ == 0)
            tally->unit_error = error;
    } else if (verdict != UNIT_IS_UNSEEN) {
        vote(tally, (UnitReading){.is_known = true,
                                  .encoding = frame->rgbd.encoding,
                                  .depth_scale = frame->rgbd.depth_scale});
    }
}

static bool is_enough(const Tally *tally)
{
    if (tally->is_stated && !tally->needs_look)
        return true;
    return tally->encodings[ENCODING_FITS] > tally->encodings[ENCODING_IS_WRONG] &&
           (tally->is_stated || (tally->plain >= PLAIN_SUFFICES && tally->against == 0));
}

static bool conclude(const Tally *tally, Recording *recording, Error *error)
{
    int best = 0;
    for (int i = 1; i < TRIED_MAX; i++)
        best = tally->votes_for[i] > tally->votes_for[best] ? i : best;
    /* One frame that the encoding fits lifts a suspicion, but not the evidence of as many others.
     */
    int fitting = tally->encodings[ENCODING_FITS];
    if (encoding_doubts(tally) > 0 && tally->encodings[ENCODING_IS_WRONG] >= fitting) {
        *error = tally->encoding_error;
        return false;
    }
    bool lacks_camera = tally->without_camera > 0 && tally->with_camera == 0;
    if (lacks_camera || (tally->against > 0 && tally->against >= tally->votes_for[best])) {
        *error = lacks_camera ? tally->camera_error : tally->unit_error;
        return false;
    }
    UnitReading reading = tally->readings[best];
    reading.is_cleared = fitting > 0;
    FOR_EACH_FRAME (frame, recording)
        frame->camera.unit = reading;
    return true;
}

bool trial_settle_defaults(Source *source, const Settings *settings, Error *error)
{
    Recording *recording = &source->recording;
    size_t tried = recording->count < TRIED_MAX ? recording->count : TRIED_MAX;
    Tally tally = {0};
    Frame *frame = calloc(1, sizeof *frame);
    if (!frame)
        return fail_memory(error);
    for (size_t i = 0; i < tried && !is_enough(&tally); i++) {
        frame->info = recording->frames[i * recording->count / tried];
        frame->info.camera.focal = source_focal(source);
        frame->info.camera.focal.is_sought = settings_seek_focal(settings);
        frame->notes.count = 0;
        try_frame(&tally, frame, &settings->load);
    }
    frame_free(frame);
    free(frame);
    return conclude(&tally, recording, error);
}

/* Images that merely share a folder say nothing of each other's unit. */
static bool is_one_series(const Recording *recording, uint64_t pattern)
{
    bool is_one = true;
    FOR_EACH_FRAME (frame, recording)
        is_one &= name_parse(frame->depth.name).pattern == pattern;
    return is_one;
}

bool trial_ask_home(HomeVerdict *last, FrameInfo *frame, const Settings *settings)
{
    const char *home = frame->camera.home;
    Error error;
    if (!home)
        return false;
    uint64_t pattern = name_parse(frame->depth.name).pattern;
    if (pattern != last->pattern || strcmp(home, last->folder.text) != 0) {
        const SourceChoices *given = &settings->source;
        SourceChoices choices = {.recording = home,
                                 .seeks_no_video = true,
                                 .max_time_diff = given->max_time_diff,
                                 .camera_given = given->camera_given,
                                 .focal_given = given->focal_given,
                                 .stated = given->stated,
                                 .frames = ALL_FRAMES};
        Source source;
        bool is_settled = source_open(&source, &choices, &(Notes){0}, &error) &&
                          is_one_series(&source.recording, pattern) &&
                          trial_settle_defaults(&source, settings, &error);
        last->unit = is_settled ? source.recording.frames->camera.unit : (UnitReading){0};
        snprintf(last->folder.text, sizeof last->folder.text, "%s", home);
        last->pattern = pattern;
        source_close(&source);
    }
    frame->camera.unit = last->unit;
    return last->unit.is_known || last->unit.is_cleared;
}
