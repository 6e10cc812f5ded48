package options

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

type sample struct {
	MaxURLs int
	Ratio   float64
	Wait    time.Duration
	Pattern []string `flag:"regexp,e"`
	List    File
	On      bool
	Name    string
}

func TestFlagsSetTheirFields(t *testing.T) {
	defaults := []string{"default", "too"}
	got := sample{Pattern: defaults[:1]}
	all, err := Of(reflect.ValueOf(&got))
	if err != nil {
		t.Fatal(err)
	}
	arguments := map[string][]string{
		"max-urls": {"-3"}, "ratio": {"0.5"}, "wait": {"2s"}, "regexp": {"a,b", "c"}, "list": {"f.txt"}, "on": {"true"}, "name": {"n"},
	}
	for _, option := range all {
		if kind := option.Type(); kind != "string" && kind != "file" && option.Set("what") == nil {
			t.Errorf("--%s took a word", option.Name)
		}
		for _, text := range arguments[option.Name] {
			if err := option.Set(text); err != nil {
				t.Errorf("--%s: %v", option.Name, err)
			}
		}
	}
	want := sample{-3, 0.5, 2 * time.Second, []string{"a,b", "c"}, File{Name: "f.txt"}, true, "n"}
	if !reflect.DeepEqual(got, want) || defaults[1] != "too" {
		t.Errorf("got %+v with the defaults now %v", got, defaults)
	}
}

func TestUnusableOptionsAreRefused(t *testing.T) {
	for want, pointer := range map[string]reflect.Value{
		"must be a struct": reflect.ValueOf(new(int)),
		"cannot have type": reflect.ValueOf(&struct{ N []int }{}),
		"flag of another": reflect.ValueOf(&struct {
			A int
			B int `flag:"a"`
		}{}),
	} {
		if _, err := Of(pointer); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
