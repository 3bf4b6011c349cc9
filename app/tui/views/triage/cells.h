/* A tuned row as cells of a listing, and as a card. A NULL row is a dash. */
#pragma once

#include "app/tui/widgets/listing.h"
#include "app/tui/widgets/pager.h"
#include "store/tables/table.h"

/* With the word for its doubt, if it has one. */
void cell_put_time(ListingCell *cell, const TunedRow *row, const char *unit);
void cell_put_tflops(ListingCell *cell, const TunedRow *row);
void cell_put_kernel(ListingCell *cell, const TunedRow *row);
void cell_put_size(ListingCell *cell, int64_t size);
void cell_put_family(ListingCell *cell, const TunedTable *table);

/* Takes the text. */
void cell_put_taken(ListingCell *cell, Style style, char *text);

/* Its kernel. Where that is longer than `room`, it loses the family's name. */
char *card_kernel(const TunedRow *row, int room);

/* Its time, TFLOPS against the ceiling, error and kernel, on as many rows as there are. */
void card_draw(Area area, const TunedRow *row);

/* All about it, with nothing cut short. */
void card_describe(Pager *pager, const TunedRow *row);

/* The share of a view's width that the plot gets: none, unless the listing beside it has enough. */
int card_plot_width(int width);

/* Whole series of one shape as TFLOPS against their sizes, with the chip's ceiling. */
void card_plot(Area area, const TunedSeries *const *series, int count);
