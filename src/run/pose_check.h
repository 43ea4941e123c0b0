/* The passes that check given poses against the depth. check/verdict.c has the method. */
#pragma once

#include "check/sample.h"
#include "run/crew.h"

/* Before any frame is converted: has the plan's poses read as they fit, or refuses them. */
bool pose_check_plan(Crew *crew, const Listener *listener, Error *error);
/* After the frames of a stream: fails unless the poses were right as they were read. */
bool pose_check_stream(Crew *crew, Views *views, Error *error);
