/* What Linux says about the processor. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "selftest.h"

/* The value, if the line is "KEY : VALUE". */
static const char *value_of(const char *line, const char *key)
{
    if (strncmp(line, key, strlen(key)) != 0)
        return NULL;
    line += strlen(key);
    line += strspn(line, " \t");
    return *line == ':' ? line + 1 + strspn(line + 1, " \t") : NULL;
}

machine describe_machine(void)
{
    machine m = {"", 0, 0};
    char line[256], processor[96] = "", model[96] = "";
    int powerpc = 0;
    FILE *info = fopen("/proc/cpuinfo", "r");
    while (info && fgets(line, sizeof line, info)) {
        const char *value;
        line[strcspn(line, "\r\n")] = 0;
        powerpc |= value_of(line, "cpu") != NULL;
        if ((value = value_of(line, "cpu")) || (value = value_of(line, "model name")))
            snprintf(processor, sizeof processor, "%s", value);
        if (powerpc && (value = value_of(line, "model"))) /* elsewhere it is a number */
            snprintf(model, sizeof model, "%s", value);
        if ((value = value_of(line, "clock")) || (value = value_of(line, "cpu MHz")))
            m.clock = 1e6 * strtod(value, NULL);
        if ((value = value_of(line, "timebase")))
            m.timebase = strtod(value, NULL);
    }
    if (info)
        fclose(info);
    snprintf(m.name, sizeof m.name, "%s%s%s", model, *model ? ", " : "",
             *processor ? processor : "unknown");
    return m;
}
