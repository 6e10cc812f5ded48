package crawl

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/internal/store"
)

// Seed is a URL as a user gave it, and as a crawl spells it.
type Seed struct{ Given, Canonical string }

// Canonical returns the spelling under which a crawl knows a URL.
func Canonical(url string) (string, error) {
	canonical := weburl.Canonical(weburl.Normalize(url))
	if canonical == "" {
		return "", fmt.Errorf("%.200q is not an http or https URL", url)
	}
	return canonical, nil
}

var errNoSeeds = errors.New("no URLs: name some, or a file that lists them")

// CheckSeeds finds the wrong arguments that show without reading a list.
func CheckSeeds(ctx context.Context, env *input.Env, args []string) (err error) {
	if len(args) == 0 {
		return errNoSeeds
	}
	for _, arg := range args {
		if store.IsHTTP(arg) {
			_, err = Canonical(arg)
		} else if arg != input.Stdin {
			if _, err = env.Store.Stat(ctx, arg); errors.Is(err, fs.ErrNotExist) {
				err = fmt.Errorf("%s is neither a file nor a URL that starts with http:// or https://", store.Redact(arg))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Seeds yields the URLs of a command's arguments, each of which is a URL or a
// list of them. An error is the last.
func Seeds(ctx context.Context, env *input.Env, args []string) iter.Seq2[Seed, error] {
	return func(yield func(Seed, error) bool) {
		found := false
		emit := func(url string, err error) bool {
			seed := Seed{Given: url}
			if found = true; err == nil {
				seed.Canonical, err = Canonical(url)
			}
			return yield(seed, err) && err == nil
		}
		for _, arg := range args {
			if store.IsHTTP(arg) && !emit(arg, nil) || !store.IsHTTP(arg) && !emitList(ctx, env, input.File{Name: arg}, emit) {
				return
			}
		}
		if !found {
			yield(Seed{}, errors.New("the list has no URLs"))
		}
	}
}

func emitList(ctx context.Context, env *input.Env, list input.File, emit func(string, error) bool) bool {
	r, err := env.Open(ctx, list)
	if err != nil {
		return emit("", err)
	}
	defer r.Close()
	for url, err := range userlist.URLs(list.Describe(), r) {
		if err == nil {
			err = ctx.Err()
		}
		if !emit(url, err) {
			return false
		}
	}
	return true
}
