/* budget.h - work budgets, which bound the time and memory that an input can consume. The unit is
 * one byte, or an equivalent amount of work. A budget is exhausted when it is negative. */
#ifndef MACROC_BASE_BUDGET_H
#define MACROC_BASE_BUDGET_H

#include <stdint.h>

/* Subtracts `cost` from `*remaining_budget`. Returns false if the budget is now exhausted; a caller
 * that checks the budget later may ignore the result. */
static inline bool charge_budget(int64_t *remaining_budget, int64_t cost)
{
    *remaining_budget -= cost;
    return *remaining_budget >= 0;
}

#endif
