/*
 * metadata_file.h
 *		Where the metadata files of tables and views go, and what they are called.
 */
#ifndef OH_ICEBERG_METADATA_FILE_H
#define OH_ICEBERG_METADATA_FILE_H

#include "base/strmap.h"

/* The full location of the file after previous_file, which is NULL for the first. */
extern char *metadata_file_name(const char *location, const StrMap *properties,
								const char *previous_file, bool gzip_by_default);
extern bool metadata_file_is_gzip(const char *file);

#endif
