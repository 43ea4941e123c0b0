/* The process itself: its standard descriptors and the signals that end it. */
#pragma once

#include <signal.h>

#include "base/temp_files.h"

/* Call it first. A closed descriptor 0, 1 or 2 stays unusable, but no file can take its number. */
bool process_reserve_descriptors(Error *error);

/* The signals that ask a run to end, less those that the caller had us ignore. */
sigset_t process_ending_signals(void);

/*
 * Starts a thread that takes those signals and removes the litter, which must outlive it. From then
 * on a closed pipe or a size limit fails a write. Call it before any other thread runs.
 */
bool process_watch_signals(TempFiles *temp_files, Error *error);

/* By the signal itself, so that a calling shell or make sees why and stops too. */
_Noreturn void process_die_by(int number);
