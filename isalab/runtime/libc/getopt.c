/* Options. They end at the first argument that is not one, as POSIX says. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

char *optarg;
int optind = 1, opterr = 1, optopt;
static char *rest = ""; /* of an argument such as -abc */

static int bad_option(const char *program, const char *problem, const char *known, int missing)
{
    if (opterr && *known != ':')
        fprintf(stderr, "%s: %s -- '%c'\n", program, problem, optopt);
    return missing && *known == ':' ? ':' : '?';
}

static int short_option(int argc, char *const *argv, const char *known)
{
    if (!*rest) {
        if (optind >= argc || argv[optind][0] != '-' || !argv[optind][1])
            return -1;
        if (strcmp(argv[optind], "--") == 0) {
            optind++;
            return -1;
        }
        rest = argv[optind] + 1;
    }
    optopt = *rest++;
    const char *entry = optopt == ':' ? NULL : strchr(known, optopt);
    int takes_value = entry && entry[1] == ':';
    optind += !*rest || takes_value;
    if (!entry)
        return bad_option(argv[0], "invalid option", known, 0);
    if (takes_value) {
        optarg = *rest ? rest : optind < argc ? argv[optind++] : NULL;
        rest = "";
        if (!optarg)
            return bad_option(argv[0], "option requires an argument", known, 1);
    }
    return optopt;
}

int getopt(int argc, char *const *argv, const char *known)
{
    return short_option(argc, argv, known);
}

/* The option with this name, or else the only one whose name begins so. */
static const struct option *find(const struct option *each, const char *name, size_t length)
{
    const struct option *found = NULL;
    int matches = 0;
    for (; each->name; each++)
        if (strncmp(each->name, name, length) == 0) {
            if (!each->name[length])
                return each;
            found = each, matches++;
        }
    return matches == 1 ? found : NULL;
}

int getopt_long(int argc, char *const *argv, const char *known, const struct option *all, int *index)
{
    if (*rest || optind >= argc || strncmp(argv[optind], "--", 2) != 0 || !argv[optind][2])
        return short_option(argc, argv, known);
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
