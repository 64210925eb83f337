/* Options, as on Linux: they may stand anywhere, and the other arguments are moved behind them.
 * If the list of options begins with +, they end at the first other argument, as POSIX says. If
 * it begins with -, each other argument is returned as an option with the code 1. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

char *optarg;
int optind = 1, opterr = 1, optopt;
static char *rest = ""; /* of an argument such as -abc */
static int first_other = 1, after_others = 1; /* the other arguments that have been passed over */

static int is_option(const char *word) { return word[0] == '-' && word[1]; }

/* Moves the options that were read since, up to optind, ahead of the other arguments. */
static void gather_others(char **argv)
{
    for (; after_others < optind; first_other++, after_others++) {
        char *option = argv[after_others];
        for (int at = after_others; at > first_other; at--)
            argv[at] = argv[at - 1];
        argv[first_other] = option;
    }
}

/* Returns 0 if optind stands at an option, or else what getopt is to return. */
static int find_option(int argc, char **argv, char order)
{
    if (optind < after_others) /* the program starts again */
        first_other = after_others = optind = optind ? optind : 1;
    gather_others(argv);
    if (order != '+' && order != '-')
        for (; optind < argc && !is_option(argv[optind]); optind++)
            after_others++;
    if (optind < argc && strcmp(argv[optind], "--") == 0) {
        optind++;
        gather_others(argv);
    } else if (optind < argc && is_option(argv[optind])) {
        return 0;
    } else if (optind < argc && order == '-') {
        optarg = argv[optind++];
        return 1;
    }
    optind = after_others = first_other;
    return -1;
}

static int bad_option(const char *program, const char *problem, const char *known, int missing)
{
    if (opterr && *known != ':')
        fprintf(stderr, "%s: %s -- '%c'\n", program, problem, optopt);
    return missing && *known == ':' ? ':' : '?';
}

static int short_option(int argc, char *const *argv, const char *known)
{
    optopt = *rest++;
    const char *entry = optopt == ':' ? NULL : strchr(known, optopt);
    int takes_value = entry && entry[1] == ':', needs_value = takes_value && entry[2] != ':';
    optind += !*rest || takes_value;
    if (!entry)
        return bad_option(argv[0], "invalid option", known, 0);
    if (takes_value) {
        optarg = *rest ? rest : needs_value && optind < argc ? argv[optind++] : NULL;
        rest = "";
        if (needs_value && !optarg)
            return bad_option(argv[0], "option requires an argument", known, 1);
    }
    return optopt;
}

/* The option with this name, or else the only one whose name begins so. Synonyms count as one. */
static const struct option *find(const struct option *each, const char *name, size_t length)
{
    const struct option *found = NULL;
    int matches = 0;
    for (; each->name; each++)
        if (strncmp(each->name, name, length) == 0) {
            if (!each->name[length])
                return each;
            matches += !found || found->val != each->val || found->flag != each->flag
                       || found->has_arg != each->has_arg;
            found = found ? found : each;
        }
    return matches == 1 ? found : NULL;
}

static int long_option(int argc, char *const *argv, const char *known, const struct option *all,
                       int *index)
{
    char *name = argv[optind++] + 2, *end = name + strcspn(name, "=");
    const struct option *found = find(all, name, end - name);
    int is_required = found && found->has_arg == required_argument;
    optarg = *end ? end + 1 : is_required && optind < argc ? argv[optind++] : NULL;
    if (!found || (optarg ? found->has_arg == no_argument : is_required)) {
        const char *problem = !found ? "is unknown" : optarg ? "takes no value" : "needs a value";
        if (opterr && *known != ':')
            fprintf(stderr, "%s: the option '--%s' %s\n", argv[0], name, problem);
        optopt = found ? found->val : 0;
        return is_required && *known == ':' ? ':' : '?';
    }
    if (index)
        *index = (int)(found - all);
    if (found->flag)
        *found->flag = found->val;
    return found->flag ? 0 : found->val;
}

static int next_option(int argc, char *const *argv, const char *known, const struct option *all,
                       int *index)
{
    char order = *known == '+' || *known == '-' ? *known++ : 0;
    optarg = NULL;
    if (!*rest || !optind) {
        rest = "";
        int other = find_option(argc, (char **)argv, order);
        if (other)
            return other;
        if (all && argv[optind][1] == '-')
            return long_option(argc, argv, known, all, index);
        rest = argv[optind] + 1;
    }
    return short_option(argc, argv, known);
}

int getopt(int argc, char *const *argv, const char *known)
{
    return next_option(argc, argv, known, NULL, NULL);
}

int getopt_long(int argc, char *const *argv, const char *known, const struct option *all, int *index)
{
    return next_option(argc, argv, known, all, index);
}
