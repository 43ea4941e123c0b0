#include "cli/saved_report.h"

#include "base/file.h"
#include "cli/info.h"
#include "cli/json_line.h"
#include "cli/messages.h"
#include "cli/reporter.h"
#include "run/saved_input.h"

static json_t *texts_json(char *const *texts, size_t count)
{
    json_t *array = json_array();
    int failed = 0;
    for (size_t i = 0; i < count; i++)
        failed |= json_array_append_new(array, json_text(texts[i]));
    if (failed)
        json_decref(array);
    return failed ? NULL : array;
}

static const char *unit_name(Units units)
{
    return units == UNITS_MM ? "mm" : units == UNITS_CM ? "cm" : "m";
}

static void print_info_text(const SavedInput *input, const char *path, const double size[3])
{
    const SavedCloud *saved = &input->saved;
    const Cloud *cloud = &saved->cloud;
    const Provenance *made = &saved->provenance;
    Bounds box = saved_bounds(cloud);
    Phrase format = {""}, holds = describe_counts(cloud->point_count, cloud->face_count);
    Phrase units = {""}, bounds = {""};
    phrase_add(&format, "PLY, %s, from %s", saved->format,
               saved->is_ours ? "rgbd2ply" : "another program");
    phrase_add(&holds, "%s%s%s", cloud_has_color(cloud) ? ", colours" : "",
               cloud_type(cloud, ATTRIBUTE_NORMAL) ? ", normals" : "",
               cloud_type(cloud, ATTRIBUTE_LABEL) ? ", labels" : "");
    phrase_add(&units, "%s%s", unit_name(made->units), saved->is_ours ? "" : ", assumed");
    phrase_add(&bounds, "--crop %.3f,%.3f,%.3f,%.3f,%.3f,%.3f", box.least[0], box.most[0],
               box.least[1], box.most[1], box.least[2], box.most[2]);
    info_print_line("file", path);
    info_print_line("format", format.text);
    info_print_line("holds", holds.text);
    for (size_t i = 0; i < input->images.count; i++)
        info_print_line("texture", input->images.strings[i]);
    if (*saved->left_out)
        info_print_line("not read", saved->left_out);
    info_print_line("unit", units.text);
    info_print_line("size", describe_size(size).text);
    info_print_line("spans", bounds.text);
    if (*provenance_origin(made).text)
        info_print_line("origin", strchr(provenance_origin(made).text, '=') + 1);
    if (*provenance_gaps(made).text)
        info_print_line("marked as", provenance_gaps(made).text + 1);
}

static json_t *info_json(const SavedInput *input, const char *path, const double size[3])
{
    const SavedCloud *saved = &input->saved;
    const Cloud *cloud = &saved->cloud;
    const Provenance *made = &saved->provenance;
    Bounds box = saved_bounds(cloud);
    // clang-format off
    return json_pack("{so ss sI sI sb sb sb so so ss s[fff] s[ffffff] s[fff] sb}",
        "file", json_text(path),
        "format", saved->format,
        "points", (json_int_t)cloud->point_count,
        "faces", (json_int_t)cloud->face_count,
        "colors", cloud_has_color(cloud),
        "normals", cloud_type(cloud, ATTRIBUTE_NORMAL),
        "labels", cloud_type(cloud, ATTRIBUTE_LABEL),
        "textures", texts_json(input->images.strings, input->images.count),
        "not_read", json_text(*saved->left_out ? saved->left_out : NULL),
        "unit", unit_name(made->units),
        "size", size[0], size[1], size[2],
        "spans", box.least[0], box.most[0], box.least[1], box.most[1], box.least[2], box.most[2],
        "origin", made->origin[0], made->origin[1], made->origin[2],
        "partial", made->is_partial);
    // clang-format on
}

bool saved_print_info(const Command *command, Error *error)
{
    size_t step = command->merge ? command->saved_count : 1;
    bool ok = true;
    for (size_t i = 0; ok && i < command->saved_count; i += step) {
        SavedInput input = {0};
        double size[3];
        ok = saved_input_read(&input, command->saved + i, step, &command->settings, &(Notes){0},
                              error);
        if (ok)
            level_measure(&input.level, &input.saved.cloud, size);
        if (ok && command->settings.prints_json)
            ok = json_print(info_json(&input, command->saved[i], size), error);
        else if (ok)
            print_info_text(&input, command->saved[i], size);
        saved_input_free(&input);
    }
    return ok;
}

static void print_summary(const Command *command, const SavedRequest *run)
{
    const OutputChoices *output = &command->settings.output;
    const Totals *totals = &run->summary->totals;
    const char *input = file_label(*run->paths);
    const char *name =
        output->path && !path_is_stdio(output->path) ? output->path : output->preview;
    Phrase line = describe_counts(totals->points, totals->faces);
    if (run->count > 1)
        phrase_add(&line, " from %zu files", run->count);
    phrase_add(&line, "; %s%s", describe_size(totals->size).text,
               totals->has_color ? "" : "; no colour");
    if (totals->provenance.is_partial)
        phrase_add(&line, "; marked as partial, as the input lacks frames");
    if (*run->summary->device.name && (command->verbose || run->summary->device.may_be_second_best))
        phrase_add(&line, "; device %s", run->summary->device.name);
    log_line("%s: %s", name && !path_is_stdio(name) ? name : input, line.text);
}

bool saved_print_result(const Command *command, const SavedRequest *run, const Error *failure,
                        Error *error)
{
    const Totals *totals = &run->summary->totals;
    report_notes(command, &command->notes);
    report_notes(command, &run->summary->notes);
    /* The program that feeds the viewer's pipe has printed a summary already. */
    bool is_quiet =
        command->quiet || (path_is_stdio(*run->paths) && !command->settings.output.path);
    if (!failure && (!is_quiet || run->summary->outcome != OUTCOME_RIGHT))
        print_summary(command, run);
    return !command->settings.prints_json ||
           json_print(json_pack("{so so sI ss so}", "inputs", texts_json(run->paths, run->count),
                                "output", json_text(command->settings.output.path), "points",
                                (json_int_t)(failure ? 0 : totals->points), "status",
                                failure ? "error" : "ok", "error",
                                json_text(failure ? failure->message : NULL)),
                      error);
}
