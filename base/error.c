#include "base/error.h"

G_DEFINE_QUARK(kdeck_error, kdeck_error)
