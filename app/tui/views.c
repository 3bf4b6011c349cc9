#include "app/tui/view.h"

#define VIEWS(X) X(kernels) X(tune) X(compare) X(conflicts) X(runs)

#define DECLARE(name) extern const View name##_view;
VIEWS(DECLARE)

#define LIST(name) &name##_view,
const View *const views[] = {VIEWS(LIST) NULL};
