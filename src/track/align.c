/*
 * Dense alignment from coarse to fine, by point-to-plane ICP and photometric residuals together.
 * The method is in cl/track/residuals.cl, step.cl and evidence.cl. The device takes each step and
 * decides when to change level and when to stop, so the host only sends iterations and reads the
 * result.
 */
#include "track/align.h"

#include <string.h>

/*
 * A GPU gets a group for each row or so. On a CPU a group is one work-item, and few suffice. Many
 * alignments at once fill either device with fewer groups for each.
 */
enum { GPU_GROUP_ITEMS = 64, GPU_GROUPS = 120, CPU_GROUPS = 8, BATCH_GROUPS_ONE_IN = 4 };
enum { BATCH_MAX = 256, CPU_BATCH_MAX = 16 };
/* Iterations are sent ahead: as many as last time, and these. Any after the end do nothing. */
enum { SPARE_ITERATIONS = 1 };
/* If those are too few, so many are sent at a time. */
enum { MORE_ITERATIONS = 5 };

typedef struct {
    ProgramSpec program;
    size_t items, count;
    cl_int groups;
    const DeviceBuffer *models, *frames;
} Batch;

static ProgramSpec alignment_program(bool has_color, size_t items)
{
    ProgramSpec program = {.files = {"track/step", "track/evidence"}};
    program_add_options(&program, "-DLANES=VECTOR_WIDTH -DGROUP_ITEMS=%zu -DHAS_COLOR=%d", items,
                        has_color);
    return program;
}

/* It runs seldom, and with wide vectors PoCL would take ten seconds to compile it. */
static ProgramSpec focal_program(const DeviceTraits *traits, size_t items)
{
    enum { CPU_LANES = 4 };
    ProgramSpec program = {.files = {"track/residuals"}};
    program_add_options(&program, "-DLANES=%d -DGROUP_ITEMS=%zu -DHAS_COLOR=1 -DFINDS_FOCAL=1",
                        traits->vector_width > 1 ? CPU_LANES : 1, items);
    return program;
}

static size_t group_items(DeviceQueue *queue, bool has_color)
{
    static const char *const kernels[] = {"sumResiduals", "takeStep", "sumEvidence",
                                          "keepEvidence"};
    if (queue->context->traits.vector_width > 1)
        return 1;
    ProgramSpec program = alignment_program(has_color, GPU_GROUP_ITEMS);
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        if (!queue_can_launch(queue, &program, kernels[i], GPU_GROUP_ITEMS))
            return 1;
    return GPU_GROUP_ITEMS;
}

static Batch plan_batch(DeviceQueue *queue, const Attempt *attempts, size_t count)
{
    const DeviceTraits *traits = &queue->context->traits;
    bool has_color = false;
    for (size_t i = 0; i < count; i++)
        has_color |= attempts[i].model.has_color;
    Batch batch = {.items = group_items(queue, has_color),
                   .count = count,
                   .groups =
                       traits->vector_width > 1 && !traits->limits_loops ? CPU_GROUPS : GPU_GROUPS,
                   .models = attempts->model.buffer,
                   .frames = attempts->frame.buffer};
    batch.groups /= count >= BATCH_GROUPS_ONE_IN && !traits->limits_loops ? BATCH_GROUPS_ONE_IN : 1;
    batch.program = alignment_program(has_color, batch.items);
    return batch;
}

static Alignment start_of(const Attempt *attempt)
{
    Residue residue = attempt->residue.gain > 0
                          ? attempt->residue
                          : (Residue){GEOMETRIC_VARIANCE_FIRST, PHOTOMETRIC_VARIANCE_FIRST, 1, {0}};
    Alignment start = {
        .views = pyramid_pair(&attempt->frame, &attempt->model, &attempt->frame_from_model),
        .shell = attempt->shell,
        .depth = (float)attempt->depth,
        .color_cost_max = (float)(COLOR_COST_MAX_UNREGISTERED *
                                  pow(COLOR_COST_MAX_REGISTERED / COLOR_COST_MAX_UNREGISTERED,
                                      attempt->color_registration)),
        .violation_gate = attempt->is_strict ? INLIER_GATE_PIXELS : EVIDENCE_VIOLATION_GATE_PIXELS,
        .geometric_variance = residue.geometric_variance,
        .photometric_variance = residue.photometric_variance,
        .gain = residue.gain,
        .level = attempt->level};
    memcpy(start.views.color_turn, residue.color_turn, sizeof residue.color_turn);
    return start;
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static Shares shares_of(const float *tally, double all)
{
    return (Shares){
        ratio(tally[TALLY_INLIERS], all), ratio(tally[TALLY_MATCHED], tally[TALLY_IN_VIEW]),
        ratio(tally[TALLY_INLIERS], tally[TALLY_MATCHED]),
        ratio(tally[TALLY_VIOLATIONS], tally[TALLY_MATCHED]), ratio(tally[TALLY_VIOLATIONS], all)};
}

/* Values that deviate by less than `contrast_min` in both views count as the same. */
static double ncc_of(const float *moments, double contrast_min)
{
    double count = moments[MOMENT_WEIGHTS];
    double model = ratio(moments[MOMENT_MODEL], count), frame = ratio(moments[MOMENT_FRAME], count);
    double model_variance = ratio(moments[MOMENT_MODEL_MODEL], count) - model * model;
    double frame_variance = ratio(moments[MOMENT_FRAME_FRAME], count) - frame * frame;
    if (fmax(model_variance, frame_variance) < contrast_min * contrast_min)
        return 1;
    return ratio(moments[MOMENT_MODEL_FRAME] / count - model * frame,
                 sqrt(fmax(model_variance * frame_variance, 0)));
}

/*
 * A cue that tells nothing of some motion must not take away what another tells of it. So the axes
 * are those of the cues' positive parts, and along each, every cue counts for itself.
 */
static Spectrum information_of(const float *evidence, double depth)
{
    Symmetric cues[CUES], sum = {0};
    for (int cue = 0; cue < CUES; cue++, evidence += TRIANGLE_SIZE) {
        for (int i = 0; i < DOF; i++)
            for (int k = 0; k <= i; k++)
                cues[cue].m[i][k] = cues[cue].m[k][i] =
                    evidence[TRIANGLE(i, k)] * (i < 3 ? 1 : depth) * (k < 3 ? 1 : depth);
        Spectrum spectrum = spectrum_of(cues[cue], DOF);
        for (int i = 0; i < DOF; i++)
            spectrum.values[i] = fmax(spectrum.values[i], 0);
        symmetric_add_spectrum(&sum, &spectrum);
    }
    Spectrum spectrum = spectrum_of(sum, DOF);
    for (int i = 0; i < DOF; i++) {
        spectrum.values[i] = 0;
        for (int cue = 0; cue < CUES; cue++)
            spectrum.values[i] += fmax(symmetric_form(&cues[cue], spectrum.vectors[i]), 0);
    }
    return spectrum;
}

static Fit fit_of(const Alignment *end)
{
    const float *evidence = end->evidence;
    double correction = 0, all = evidence[EVIDENCE_SURFACE + TALLY_ALL];

    for (int i = 0; i < DOF; i++)
        correction = hypot(correction, end->correction[i]);

    Fit fit = {.frame_from_model = transform_from_floats(end->views.frame_from_model),
               .correction = correction,
               .surface = shares_of(evidence + EVIDENCE_SURFACE, all),
               .clutter = shares_of(evidence + EVIDENCE_CLUTTER, all),
               .ncc = ncc_of(evidence + EVIDENCE_INTENSITY, CONTRAST_MIN_GREYS),
               .gradient_ncc = ncc_of(evidence + EVIDENCE_GRADIENT, TEXTURE_STEP_MIN_GREYS),
               .information = information_of(evidence + EVIDENCE_INFORMATION, end->depth),
               .residue = {end->geometric_variance, end->photometric_variance, end->gain, {0}}};
    memcpy(fit.residue.color_turn, end->views.color_turn, sizeof fit.residue.color_turn);
    for (int i = 0; i < DOF; i++)
        fit.deviation = fmax(fit.deviation, 1 / sqrt(fit.information.values[i]));
    return fit;
}

static void sum_pixels(Aligner *aligner, DeviceQueue *queue, const Batch *batch, const char *kernel)
{
    size_t items = batch->items;
    queue_launch(queue, &batch->program, kernel,
                 (Grid){{(size_t)batch->groups * items, batch->count, 1}, {items, 1, 1}},
                 ARGS(BUFFER(&aligner->states), BUFFER(batch->models), BUFFER(batch->frames),
                      BUFFER(&aligner->group_sums)));
}

/* Launches a kernel that sums over pixels, and then the one that adds up its groups. */
static void launch_sums(Aligner *aligner, DeviceQueue *queue, const Batch *batch, const char *first,
                        const char *second)
{
    size_t items = batch->items;
    sum_pixels(aligner, queue, batch, first);
    queue_launch(queue, &batch->program, second, (Grid){{items, batch->count, 1}, {items, 1, 1}},
                 ARGS(BUFFER(&aligner->group_sums), ARG(batch->groups), BUFFER(&aligner->states)));
}

static void start_batch(Aligner *aligner, DeviceQueue *queue, const Batch *batch,
                        const Attempt *attempts)
{
    size_t size = batch->count * sizeof(Alignment);
    if (!queue_allocate(queue, &aligner->starts, size))
        return;
    for (size_t i = 0; i < batch->count; i++)
        ((Alignment *)aligner->starts.data)[i] = start_of(&attempts[i]);
    buffer_reserve(queue, &aligner->group_sums,
                   batch->count * (size_t)batch->groups * EVIDENCE_COUNT * sizeof(cl_float));
    queue_launch(queue, &batch->program, "startAlignments", (Grid){{1, batch->count, 1}, {1, 1, 1}},
                 ARGS(BUFFER(buffer_upload(queue, &aligner->uploaded, aligner->starts.data, size)),
                      BUFFER(buffer_reserve(queue, &aligner->states, size))));
}

static void align_batch(Aligner *aligner, DeviceQueue *queue, const Attempt *attempts, size_t count,
                        Fit *fits)
{
    Batch batch = plan_batch(queue, attempts, count);
    start_batch(aligner, queue, &batch, attempts);
    bool iterates = false;
    for (size_t i = 0; i < count; i++) {
        iterates |= attempts[i].level != NO_ITERATIONS;
        fits[i] = (Fit){.frame_from_model = attempts[i].frame_from_model, .deviation = INFINITY};
    }
    int iterations = iterates ? aligner->last_iterations + SPARE_ITERATIONS : 0;
    for (bool is_done = false; !is_done; iterations = MORE_ITERATIONS) {
        for (int i = 0; i < iterations; i++)
            launch_sums(aligner, queue, &batch, "sumResiduals", "takeStep");
        launch_sums(aligner, queue, &batch, "sumEvidence", "keepEvidence");
        const Alignment *states = buffer_download(queue, &aligner->states, count * sizeof *states);
        int most = 0;
        is_done = true;
        for (size_t i = 0; states && i < count; i++) {
            is_done &= states[i].level < 0;
            most = states[i].iterations > most ? states[i].iterations : most;
        }
        for (size_t i = 0; states && is_done && i < count; i++)
            fits[i] = fit_of(&states[i]);
        aligner->last_iterations = iterates ? most : aligner->last_iterations;
        buffer_end_download(queue, &aligner->states);
    }
    buffer_end_upload(&aligner->uploaded);
}

void align(Aligner *aligner, DeviceQueue *queue, const Attempt *attempts, size_t count, Fit *fits)
{
    /* A CPU takes as many as its cache holds. */
    size_t most = queue->context->traits.vector_width > 1 ? CPU_BATCH_MAX : BATCH_MAX;
    for (size_t done = 0; done < count; done += most)
        align_batch(aligner, queue, attempts + done, count - done < most ? count - done : most,
                    fits + done);
}

void align_sum_with_focal(Aligner *aligner, DeviceQueue *queue, const Attempt *attempts,
                          size_t count, ResidualSums *sums)
{
    _Static_assert(SUM_COUNT_WITH_FOCAL - EVIDENCE_COUNT <= 0, "a group has room for these sums");
    Batch batch = plan_batch(queue, attempts, count);
    size_t groups = (size_t)batch.groups;
    start_batch(aligner, queue, &batch, attempts);
    buffer_fill(queue, &aligner->group_sums, count * groups * EVIDENCE_COUNT, 0);
    batch.program = focal_program(&queue->context->traits, batch.items);
    sum_pixels(aligner, queue, &batch, "sumResiduals");
    const float *own =
        buffer_download(queue, &aligner->group_sums, count * groups * EVIDENCE_COUNT * sizeof *own);
    memset(sums, 0, count * sizeof *sums);
    for (size_t group = 0; own && group < count * groups; group++)
        for (size_t i = 0; i < SUM_COUNT_WITH_FOCAL; i++)
            sums[group / groups].values[i] += own[group * EVIDENCE_COUNT + i];
    buffer_end_download(queue, &aligner->group_sums);
    buffer_end_upload(&aligner->uploaded);
}

void fit_follow_guess_where_free(Fit *fit, const Attempt *attempt)
{
    Transform correction = motion_beyond(&fit->frame_from_model, &attempt->frame_from_model);
    Twist found = twist_of(&correction, attempt->depth), kept = {0};
    for (int n = 0; n < DOF && fit->ncc >= ALIKE_NCC_MIN; n++) {
        const double *axis = fit->information.vectors[n];
        bool is_measured = fit->information.values[n] >= pow(FIRM_DEVIATION_MAX_RADIANS, -2);
        for (int i = 0; i < DOF * DOF && is_measured; i++)
            kept.along[i / DOF] += axis[i / DOF] * axis[i % DOF] * found.along[i % DOF];
    }
    correction = motion_of(&kept, attempt->depth);
    fit->frame_from_model = transform_compose(&correction, &attempt->frame_from_model);
}

void aligner_free(Aligner *aligner)
{
    FREE_BUFFERS(&aligner->uploaded, &aligner->states, &aligner->group_sums);
    bytes_free(&aligner->starts);
}
