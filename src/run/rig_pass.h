/* --rig with --track: finds where a rig's cameras stand, from a few of its instants. */
#pragma once

#include "run/crew.h"

/* Gives the plan's cameras their poses. It fails, naming one, if any moves or cannot be placed. */
bool rig_pass_run(Crew *crew, const Listener *listener, Error *error);
