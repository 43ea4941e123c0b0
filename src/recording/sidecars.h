/* The calibration that lies beside a recording's frames. */
#pragma once

#include "recording/recording.h"

/* Lays what it finds over recording->calibration, or gives each frame its own. */
bool sidecars_find_calibration(Recording *recording, Notes *notes, Error *error);
