/* Tuning's winners as CSV tables, in aiter's layout where it has a table for them. */
#pragma once

#include "store/db/database.h"
#include "store/tables/snapshot.h"

typedef struct {
    char *name; /* kdeck_<aiter's table, or else kdeck's family>_tuned.csv */
    GString *text;
    int rows;
} ExportTable;

typedef struct {
    GPtrArray *tables; /* of ExportTable */
    int rows;
    int shared_count; /* shapes left out because another process used the GPU */
} Export;

/* Fails, saying what to do, if there is nothing to export. */
Export *export_results(Database *db, GError **error);

/* The same as files in memory, to be read as tuned tables. */
Snapshot *export_snapshot(Database *db, GError **error);

/* Creates the folder if need be, and replaces each file whole. Refuses an aiter tree. */
bool export_write(const Export *export, const char *folder, GError **error);

void export_free(Export *export);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Export, export_free)
