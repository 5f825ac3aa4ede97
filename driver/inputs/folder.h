/* The files in a folder, and what their names say they are. */
#ifndef PTXLINT_DRIVER_INPUTS_FOLDER_H
#define PTXLINT_DRIVER_INPUTS_FOLDER_H

#include "reports/report.h"

enum source_kind { NOT_SOURCE, CUDA_SOURCE, CUDA_HEADER, HOST_SOURCE, HEADER };

enum source_kind source_kind(const char *path);

struct folder_content {
    string_list ptx;
    string_list sources; /* and headers; none from a tool's own folder, such as .git or a virtual environment */
    string_list others;  /* likewise */
};

/* To any depth, in order of name. Links to files are followed, and links to folders are not. `errors` may be NULL. */
struct folder_content search_folder(struct arena *arena, const char *folder, problem_list *errors);

#endif
