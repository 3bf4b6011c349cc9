/* One source for all the row families. The plan defines TEAM if a result needs a whole row. */
#include "kernels/rows/quantise.hip"

#ifdef TEAM
#include "kernels/rows/held.hip"
#else
#include "kernels/rows/flat.hip"
#endif
