/* The one table of options, from which parsing, --help and completion all come. */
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
    size_t field;       /* its offset in a Command */
    double least, most; /* of a number */
    double implied;     /* the number, action or first choice that stands for no value */
};

extern const Option options[];
extern const size_t option_count;

static inline bool option_value_is_optional(const Option *option)
{
    return option->argument && option->argument[0] == '[';
}
