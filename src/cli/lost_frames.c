#include "cli/lost_frames.h"

#include "cli/messages.h"

void lost_frames_add(LostFrames *lost, const FrameReport *report, const FrameSelection *chosen)
{
    long number = chosen->first + (long)lost->frames++ * chosen->step;
    bool is_lost = report->status == FRAME_LOST, begins = is_lost && !lost->was_lost;
    lost->tracked += !is_lost && report->status != FRAME_FAILED;
    lost->was_lost = is_lost;
    lost->stretch_count += begins;
    lost->lost_since = begins ? number : lost->lost_since;
    lost->lost += is_lost;
    lost->has_recordings |= report->info.recording != NULL;
    if (report->is_unplaced && !*lost->first_reason.text)
        phrase_add(&lost->first_reason, "%s", report->error.message);
    if (!is_lost || lost->stretch_count > LOST_STRETCHES_SHOWN)
        return;
    if (begins)
        lost->stretches[lost->stretch_count - 1].first = number;
    lost->stretches[lost->stretch_count - 1].last = number;
}

Phrase lost_frames_summary(const LostFrames *lost)
{
    Phrase phrase = {""};
    phrase_add(&phrase, "tracked %zu of %zu frames", lost->tracked, lost->frames);
    if (lost->has_recordings)
        return phrase;
    for (size_t i = 0; i < lost->stretch_count && i < LOST_STRETCHES_SHOWN; i++) {
        phrase_add(&phrase, ", %s%ld", i ? "" : "lost at ", lost->stretches[i].first);
        if (lost->stretches[i].last > lost->stretches[i].first)
            phrase_add(&phrase, "-%ld", lost->stretches[i].last);
    }
    if (lost->stretch_count > LOST_STRETCHES_SHOWN)
        phrase_add(&phrase, " and %zu more", lost->stretch_count - LOST_STRETCHES_SHOWN);
    return phrase;
}

void lost_frames_explain(const LostFrames *lost)
{
    Phrase advice = {"; record more of what lies between, with furniture or patterns in view"};
    if (lost->was_lost && lost->tracked > 0 && !lost->has_recordings)
        phrase_add(&advice, "; --frames %ld: tracks the rest by itself", lost->lost_since);
    log_line("tracking lost %zu of %zu frames, and what they saw is missing; the first with depth "
             "is %s%s",
             lost->lost, lost->frames, lost->first_reason.text, advice.text);
}
