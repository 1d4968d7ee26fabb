#include "base/signals.h"

#include "base/str.h"

static sigset_t get_termination_signals()
{
    static const int excluded_signals[] = {SIGCHLD, SIGCONT, SIGURG,  SIGWINCH, SIGTSTP,
                                           SIGTTIN, SIGTTOU, SIGSEGV, SIGBUS,   SIGFPE,
                                           SIGILL,  SIGTRAP, SIGSYS,  SIGXFSZ,  SIGPIPE};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < COUNT(excluded_signals); i++)
        sigdelset(&signals, excluded_signals[i]);
    return signals;
}

sigset_t signals_block_termination()
{
    sigset_t signals = get_termination_signals(), previous_mask;
    pthread_sigmask(SIG_BLOCK, &signals, &previous_mask);
    return previous_mask;
}

bool signals_have_pending_termination(const sigset_t *previous_mask)
{
    sigset_t signals = get_termination_signals(), pending;
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++) {
        /* A blocked signal stays pending even if it is ignored, as SIGHUP is under nohup. */
        struct sigaction action;
        if (sigismember(&pending, number) == 1 && sigismember(&signals, number) &&
            !sigismember(previous_mask, number) && sigaction(number, nullptr, &action) == 0 &&
            action.sa_handler == SIG_DFL)
            return true;
    }
    return false;
}

void signals_restore_mask(const sigset_t *previous_mask)
{
    pthread_sigmask(SIG_SETMASK, previous_mask, nullptr);
}
