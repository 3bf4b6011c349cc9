/* One source for the variants that move rows. What the plan defines picks the step. */
#include "kernels/common/prelude.hip"

#if defined(PADDING)
#include "kernels/moe/sort.hip"
#elif defined(EXPERTS)
#include "kernels/moe/reorder.hip"
#else
#include "kernels/moe/move.hip"
#endif
