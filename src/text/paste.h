/* Blanks out what a paste brings along. The text keeps its length and its lines. */
#pragma once

/* Turns no-break, thin and zero-width spaces into plain ones. */
void paste_blank_spaces(char *text);
/* Does that, and leaves only the numbers of calls such as np.array([1, 2], dtype=float32). */
void paste_tidy(char *text);
