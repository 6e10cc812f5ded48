package main

import (
	"encoding/json"
	"os"
	"strconv"
)

func env(name string, v int) int {
	if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
		return n
	}
	return v
}

var dumpFile, _ = os.Create("/tmp/mt/cv"+os.Getenv("X")+".jsonl")

func dump(l *lesson, text string) {
	var blocks [][]any
	if l.variant == whole {
		for i, t := range l.sample.Blocks() {
			blocks = append(blocks, []any{t, l.labels[i], l.sample.Why(i), l.sample.Sum(int32(i))})
		}
	}
	json.NewEncoder(dumpFile).Encode(map[string]any{"blocks": blocks, "url": l.page.URL, "text": text, "variant": l.variant.name, "want": l.page.Text, "type": l.page.Type, "set": l.page.Set})
}

var fs, fo = float64(env("FS", 30)) / 100, float64(env("FO", 40)) / 100

func (l *lesson) factor() float64 {
	switch {
	case l.variant.onlyType != "" && !l.sample.One():
		return fs
	case l.variant != whole && l.page.Type != "article" && l.page.Type != "forum" && l.page.Type != "documentation":
		return fo
	}
	return 1
}
