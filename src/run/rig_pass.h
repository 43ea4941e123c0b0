/* --rig with --track: finds where a rig's cameras stand, from a few of its instants. */
#pragma once

#include "run/crew.h"

/* It gives the plan's cameras their poses. It fails, naming one, unless all stand still and are
 * placed. */
bool rig_pass_run(Crew *crew, const Listener *listener, Error *error);
