/* upgrade.h - the upgrade report, a comparison of two releases: each change gets a category, and
 * changes that affect no daemon of the host are removed. */
#ifndef MACROC_DIFF_UPGRADE_H
#define MACROC_DIFF_UPGRADE_H

#include "diff/side.h"

/* Sets the category of each of `changes`, and removes those that do not affect the host. Does
 * nothing if both sides of `comparison` have the same release. */
void upgrade_classify_changes(const Comparison *comparison, Changes *changes);

/* Sets `change->note` and `change->help` from the notes of `finding`. */
void upgrade_copy_notes(Change *change, const Finding *finding);

/* Returns the heading of `category` in text and Markdown. */
const char *upgrade_get_heading(UpgradeCategory category);

/* Returns the value of the JSON key `category`. */
const char *upgrade_get_category_id(UpgradeCategory category);

#endif
