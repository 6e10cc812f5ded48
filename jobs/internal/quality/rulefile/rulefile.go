// Package rulefile reads FineWeb-2's rule files, alone or in an archive.
package rulefile

import (
	"errors"
	"fmt"
	"math"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// A File has the rules of one language. What it does not state is absent.
type File struct {
	// Language and Script are from the file's name, and empty if that does not tell.
	Language, Script string
	// Numbers holds the single numbers by their keys.
	Numbers map[string]float64
	// Grams holds top_n_grams and dup_n_grams by n.
	Grams     map[int]float64
	StopWords []string
}

var fileName = regexp.MustCompile(`^([a-z]{3})_([A-Z][a-z]{3})\.ya?ml$`)

// writingOf returns the language and script that a file's name tells.
func writingOf(name string) (language, script string) {
	match := fileName.FindStringSubmatch(path.Base(strings.ReplaceAll(name, `\`, "/")))
	if match == nil {
		return "", ""
	}
	return match[1], match[2]
}

// ranges has the bounds of each single number. Published files have shares above 1.
var ranges = map[string][2]float64{
	"language_score":            {0, 1},
	"line_punct_thr":            {-1, 1},
	"max_non_alpha_words_ratio": {0, 1},
	"dup_line_frac":             {0, math.MaxFloat64},
	"new_line_ratio":            {0, math.MaxFloat64},
	"min_avg_word_length":       {0, math.MaxFloat64},
	"max_avg_word_length":       {0, math.MaxFloat64},
}

// maxStopWords bounds the time that a text takes, which may be searched for each.
const maxStopWords = 2000

func parse(name string, content []byte) (*File, error) {
	entries, err := parseYAML(content)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, errors.New("it has no rules")
	}
	file := &File{Numbers: map[string]float64{}, Grams: map[int]float64{}}
	file.Language, file.Script = writingOf(name)
	for _, e := range entries {
		if err := file.set(e.key, e.values); err != nil {
			return nil, fmt.Errorf("line %d: %.40q %w", e.line, e.key, err)
		}
	}
	return file, nil
}

func (f *File) set(key string, values []string) (err error) {
	switch key {
	case "stopwords":
		if len(values) > maxStopWords {
			return fmt.Errorf("has more than %d words", maxStopWords)
		}
		f.StopWords = append([]string{}, values...)
		return nil
	case "top_n_grams":
		return f.setGrams(values, 2, 4)
	case "dup_n_grams":
		return f.setGrams(values, 5, 10)
	}
	bounds, isKnown := ranges[key]
	if !isKnown {
		return errors.New("is not a key of FineWeb-2's rule files")
	}
	if len(values) != 1 {
		return errors.New("takes one number")
	}
	f.Numbers[key], err = parseNumber(values[0], bounds[0], bounds[1])
	return err
}

// setGrams takes pairs of a length and a share. A length that is left out has no rule.
func (f *File) setGrams(values []string, shortest, longest int) error {
	if len(values)%2 != 0 {
		return errors.New("takes pairs of a length and a share")
	}
	for n := shortest; n <= longest; n++ {
		f.Grams[n] = 0
	}
	for ; len(values) > 0; values = values[2:] {
		n, err := strconv.Atoi(values[0])
		if err != nil || n < shortest || n > longest {
			return fmt.Errorf("takes lengths from %d to %d, not %.40q", shortest, longest, values[0])
		}
		f.Grams[n], err = parseNumber(values[1], 0, math.MaxFloat64)
		if err != nil {
			return err
		}
	}
	return nil
}

func parseNumber(text string, least, most float64) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil && number >= least && number <= most:
		return number, nil
	case most == math.MaxFloat64:
		return 0, fmt.Errorf("takes a number from %g up, not %.40q", least, text)
	}
	return 0, fmt.Errorf("takes a number from %g to %g, not %.40q", least, most, text)
}
