/* Copies its arguments to a log. A sink is a table of functions, chosen by name. */
#include <stdio.h>
#include <string.h>

struct sink {
    const char *name;
    int (*emit)(struct sink *sink, const char *line);
    FILE *stream;
};

static int emit_to_stream(struct sink *sink, const char *line) {
    return fprintf(sink->stream, "%s\n", line) < 0;
}

static int emit_to_console(struct sink *sink, const char *line) {
    return puts(line) < 0;
}

static struct sink sinks[] = {
    {.name = "console", .emit = emit_to_console},
    {.name = "file", .emit = emit_to_stream},
};

static struct sink *find_sink(const char *name) {
    for (int i = 0; i < sizeof sinks / sizeof *sinks; i++) {
        if (strcmp(sinks[i].name, name) == 0)
            return &sinks[i];
    }
    return sinks;
}

static int log_line(struct sink *sink, const char *line) {
    int attempts;
    return sink->emit(sink, line);
}

int main(int argc, char **argv) {
    struct sink *sink = find_sink(argc > 1 ? argv[1] : "console");
    /* Each log_line may fail; the first failure ends the program. */
    for (int i = 2; i < argc; i++) {
        if (log_line(sink, argv[i]))
            return 1;
    }
    return log_line(sink, "end");
}
