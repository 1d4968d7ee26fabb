/* signals.h - defer the signals that terminate the process while files are being replaced. */
#ifndef MACROC_BASE_SIGNALS_H
#define MACROC_BASE_SIGNALS_H

#include <signal.h>

/* Blocks every asynchronous signal whose default action terminates the process, in the calling
 * thread and in the threads that it then starts. Returns the previous signal mask. */
sigset_t signals_block_termination();

/* Returns whether signals_restore_mask(previous_mask) would terminate the process. */
bool signals_have_pending_termination(const sigset_t *previous_mask);

/* Sets the calling thread's signal mask, which delivers the pending signals that it unblocks. */
void signals_restore_mask(const sigset_t *previous_mask);

#endif
