package maxctest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// grammar lists what each command takes. A flag that ends in = has a value, one
// that ends in # has a count, and _ is a positional argument.
var grammar = map[string]string{
	"auth whoami":      "",
	"meta list-tables": "--project= --schema= --limit# --cursor=",
	"meta describe":    "_ --project= --schema= --metadata-only",
	"meta partitions":  "_ --project= --schema= --limit#",
	"data sample":      "_ --project= --schema= --rows# --partition= --columns=",
	"query cost":       "--stdin --project= --force",
	"job submit":       "--stdin --project= --no-mcqa --force",
	"job status":       "_ --project=",
	"job wait":         "_ --project= --timeout#",
	"job result":       "_ --project= --max-rows# --cursor=",
	"job cancel":       "_ --project=",
}

// arguments is a command line that maxc would accept.
type arguments struct {
	command, positional string
	flags               map[string]string
}

func (a arguments) has(flag string) bool {
	_, ok := a.flags[flag]
	return ok
}

func (a arguments) count(flag string, otherwise int) int {
	if n, err := strconv.Atoi(a.flags[flag]); err == nil {
		return n
	}
	return otherwise
}

func parse(args []string) (arguments, error) {
	if !slices.Contains(args, "--json") {
		return arguments{}, errors.New("the stand-in prints only JSON")
	}
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--json" })
	a := arguments{command: strings.Join(args[:min(2, len(args))], " "), flags: map[string]string{}}
	accepts, known := grammar[a.command]
	if !known {
		return a, fmt.Errorf("invalid choice: %q", a.command)
	}
	takes := func(s string) bool { return slices.Contains(strings.Fields(accepts), s) }
	for _, arg := range args[2:] {
		flag, value, valued := strings.Cut(arg, "=")
		n, _ := strconv.Atoi(value)
		switch {
		case !strings.HasPrefix(arg, "-") && takes("_") && a.positional == "":
			a.positional = arg
		case strings.HasPrefix(arg, "--") && (valued && (takes(flag+"=") || takes(flag+"#") && n >= 1) || !valued && takes(flag)):
			a.flags[flag] = value
		default:
			return a, fmt.Errorf("unrecognized arguments: %s", arg)
		}
	}
	if takes("_") && a.positional == "" || takes("--stdin") && !a.has("--stdin") {
		return a, fmt.Errorf("%s lacks an argument", a.command)
	}
	return a, nil
}
