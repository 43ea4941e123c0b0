#include "run/report.h"

void summary_add(Summary *summary, const FrameReport *report)
{
    Totals *totals = &summary->totals;
    bool is_converted = report->status == FRAME_CONVERTED;
    if (is_converted && summary->frames[FRAME_CONVERTED] == 0) {
        totals->provenance.upright_from_output = report->provenance.upright_from_output;
        memcpy(totals->provenance.origin, report->provenance.origin,
               sizeof totals->provenance.origin);
        totals->has_color = frame_is_colored(&report->info);
    }
    if (is_converted)
        viewpoints_add_all(&totals->provenance.viewpoints, &report->provenance.viewpoints);
    if (is_converted || report->status == FRAME_EMPTY || report->status == FRAME_EMPTIED ||
        report->status == FRAME_LOST)
        provenance_add_frame(&totals->provenance, &report->provenance);
    summary->unplaced_frames += report->is_unplaced;
    totals->points += report->points;
    totals->faces += report->faces;
    for (int status = 0; is_converted && status < PIXEL_STATUS_COUNT; status++)
        summary->counts.pixels[status] += report->counts.pixels[status];
    summary->colorless_frames += is_converted && !report->info.color.name;
    summary->frames[report->status]++;
}
