/* Normals for a saved cloud that lacks them: from its faces, or else rough ones. */
#pragma once

#include "cloud/saved.h"

/* Gives each point that has none a normal. Those of loose points face the upright view's eye. */
bool shading_complete_normals(SavedCloud *saved, Error *error);
