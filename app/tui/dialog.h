/* Questions laid over a view. Esc cancels each; the strings are copied. */
#pragma once

#include "app/tui/tui.h"
#include "app/tui/widgets/pager.h"

typedef struct {
    const char *title;
    const char *hint;
    const char *text; /* to start from, or NULL */
    /* On failure the prompt stays open, and shows the error. */
    bool (*accept)(void *owner, const char *text, GError **error);
    void *owner;
    GDestroyNotify release; /* optional: gets the owner when the prompt closes */
} Prompt;

void dialog_prompt(Tui *tui, const Prompt *prompt);

typedef struct Picker Picker;

/* A list that typing narrows. `choose` gets the item's index, in the order of picker_add. */
Picker *dialog_picker(Tui *tui, const char *title, void (*choose)(void *owner, int index),
                      void *owner);
void picker_add(Picker *picker, const char *name, const char *detail, bool current);

/* Reports each item that the cursor comes to, and -1 if the picker is cancelled. */
void picker_preview(Picker *picker, void (*show)(void *owner, int index));

/* Has the picker release its owner when it closes. */
void picker_own(Picker *picker, GDestroyNotify release);

void dialog_confirm(Tui *tui, const char *question, void (*agree)(void *owner), void *owner);

/* Fill the pager that it returns. */
Pager *dialog_pager(Tui *tui, const char *title);

/* Edits a pane's filter in the key bar, narrowing as the user types. */
void dialog_filter(Tui *tui, Pane *pane);
