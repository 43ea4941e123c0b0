/* SQLite reads a page that a file holds only in part as if the rest were zeros. This stops that. */
#pragma once

/* The name of a VFS that takes no locks, and to which a database ends at its last whole page. */
const char *whole_pages_vfs(void);
