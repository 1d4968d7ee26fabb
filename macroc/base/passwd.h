/* passwd.h - parse /etc/passwd. A static executable cannot load NSS modules, so getpwnam(3) is
 * unavailable. */
#ifndef MACROC_BASE_PASSWD_H
#define MACROC_BASE_PASSWD_H

#include "base/arena.h"

#define PASSWD_FILE "/etc/passwd"

/* Returns the home directory of `user` in `text`, the content of a passwd file; a NULL ptr if
 * `user` has no entry. */
Str passwd_find_home(Arena *arena, Str text, Str user);

#endif
