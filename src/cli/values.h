/* An option, and the kinds of value that options take. Each reader stores into the option's field.
 */
#pragma once

#include "cli/command.h"

typedef struct Option Option;

/* Stores the option's value, which is NULL if it has none. */
typedef bool OptionReader(const Option *option, const char *value, Command *command, Error *error);

struct Option {
    const char *name; /* NULL in a row that heads a group */
    char letter;
    const char *argument; /* as --help shows it, "[=N]" if optional; NULL for a flag */
    const char *help;
    OptionReader *read;
    size_t field;    /* its offset in a Command */
    double min, max; /* of a number */
    double implied;  /* the number, action or first choice that stands for no value */
};

OptionReader read_flag;       /* bool */
OptionReader read_action;     /* Action */
OptionReader read_path;       /* const char * */
OptionReader read_number;     /* double */
OptionReader read_integer;    /* int */
OptionReader read_choice;     /* an enum, counted from `implied` along "a|b|c" */
OptionReader read_switch;     /* bool, true for the second of two choices */
OptionReader read_intrinsics; /* CameraFlags */
OptionReader read_distortion; /* CameraFlags */
OptionReader read_frames;     /* FrameSelection */
OptionReader read_shard;      /* FrameSelection */
OptionReader read_format;     /* const CloudFormat * */

/* These know their own fields. */
OptionReader read_mask_min, read_extrinsics, read_uncolored, read_device;
