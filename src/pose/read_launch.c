/*
 * The arguments of ROS's static_transform_publisher, in a launch file or a command, which is how
 * MoveIt saves a hand-eye calibration: "x y z qx qy qz qw parent child", or options such as --qx.
 */
#include <string.h>

#include "pose/readers.h"
#include "text/number.h"
#include "text/words.h"

#define SEPARATORS " \t\n\"',=[]"
#define OPTIONS "--x|--y|--z|--qx|--qy|--qz|--qw|--frame-id|--child-frame-id"

enum { ARGUMENT_NUMBERS = 7, ARGUMENTS = 9 };

static bool read_arguments(Text *text, const char *arguments[ARGUMENTS], Error *error)
{
    const char *run[ARGUMENT_NUMBERS];
    int length = 0; /* of the current run of numbers */
    bool is_repeated = false, has_angles = false;
    for (char *rest, *word = strtok_r(text->rest, SEPARATORS, &rest); word;
         word = strtok_r(NULL, SEPARATORS, &rest)) {
        if (number_parse(word, &(double){0})) {
            run[length++ % ARGUMENT_NUMBERS] = word;
            continue;
        }
        int option = words_index(word, OPTIONS);
        has_angles |= length == 6 || words_match(word, "--roll|--pitch|--yaw");
        if (length == ARGUMENT_NUMBERS) {
            is_repeated |= arguments[0] != NULL;
            memcpy(arguments, run, sizeof run);
            arguments[ARGUMENT_NUMBERS] = word;
            option = ARGUMENTS - 1;
        }
        length = 0;
        if (option >= 0) {
            is_repeated |= arguments[option] != NULL;
            arguments[option] = strtok_r(NULL, SEPARATORS, &rest);
        }
    }
    if (is_repeated)
        return fail(error, "%s: it publishes several transforms; keep only one", text->label);
    return !has_angles ||
           fail(error, "%s: angles are not read; give static_transform_publisher a quaternion",
                text->label);
}

bool trajectory_read_launch(Text *text, Trajectory *trajectory, Error *error)
{
    const char *arguments[ARGUMENTS] = {0};
    text_blank_comments(text);
    if (!read_arguments(text, arguments, error))
        return false;
    static const char *const keys[ARGUMENTS] = {
        "x", "y", "z", "qx", "qy", "qz", "qw", "frame_id", "child_frame_id"};
    Node root = {text->label, "the arguments", json_object()};
    bool ok = root.value || fail_memory(error);
    for (int i = 0; ok && i < ARGUMENTS; i++) {
        if (i < ARGUMENT_NUMBERS && !(arguments[i] && number_parse(arguments[i], &(double){0})))
            ok = fail(
                error,
                "%s: static_transform_publisher has no number for %s; give it x y z qx qy qz qw",
                text->label, keys[i]);
        else if (arguments[i] &&
                 json_object_set_new(root.value, keys[i], json_string_nocheck(arguments[i])) != 0)
            ok = fail_memory(error);
    }
    ok = ok && trajectory_read_keys(root, trajectory, &(bool){0}, error);
    json_decref(root.value);
    return ok;
}
