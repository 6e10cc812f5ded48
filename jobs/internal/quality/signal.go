package quality

// A Signal is something that is measured in a text.
type Signal struct {
	Name, Doc string
	IsCount   bool
}

// A signal is a place in Signals.
type signal int

const (
	duplicateParagraphs signal = iota
	duplicateParagraphChars
	duplicateLines
	duplicateLineChars
	top2gram
	top3gram
	top4gram
	duplicate5grams
	duplicate6grams
	duplicate7grams
	duplicate8grams
	duplicate9grams
	duplicate10grams
	words
	wordLength
	hashes
	ellipses
	bulletLines
	ellipsisLines
	letterTokens
	stopWords
	loremIpsum
	curlyBrackets
	sentences
	punctuatedLines
	shortLines
	repeatedLineChars
	newlines
	signalCount
)

// Signals are in the order of Verdict.Signals.
var Signals = []Signal{
	duplicateParagraphs:     {"duplicate_paragraphs", "share of paragraphs that repeat an earlier one", false},
	duplicateParagraphChars: {"duplicate_paragraph_chars", "share of characters in paragraphs that repeat an earlier one", false},
	duplicateLines:          {"duplicate_lines", "share of lines that repeat an earlier one", false},
	duplicateLineChars:      {"duplicate_line_chars", "share of characters in lines that repeat an earlier one", false},
	top2gram:                {"top_2gram", "share of characters in the commonest run of 2 tokens", false},
	top3gram:                {"top_3gram", "share of characters in the commonest run of 3 tokens", false},
	top4gram:                {"top_4gram", "share of characters in the commonest run of 4 tokens", false},
	duplicate5grams:         {"duplicate_5grams", "share of characters in repeated runs of 5 tokens", false},
	duplicate6grams:         {"duplicate_6grams", "share of characters in repeated runs of 6 tokens", false},
	duplicate7grams:         {"duplicate_7grams", "share of characters in repeated runs of 7 tokens", false},
	duplicate8grams:         {"duplicate_8grams", "share of characters in repeated runs of 8 tokens", false},
	duplicate9grams:         {"duplicate_9grams", "share of characters in repeated runs of 9 tokens", false},
	duplicate10grams:        {"duplicate_10grams", "share of characters in repeated runs of 10 tokens", false},
	words:                   {"words", "number of tokens that are not all punctuation", true},
	wordLength:              {"word_length", "mean length of a word, in characters", false},
	hashes:                  {"hashes", "number of # signs per token", false},
	ellipses:                {"ellipses", "number of ellipses per token", false},
	bulletLines:             {"bullet_lines", "share of lines that start with a bullet or a hyphen", false},
	ellipsisLines:           {"ellipsis_lines", "share of lines that end in an ellipsis", false},
	letterTokens:            {"letter_tokens", "share of tokens that have a letter", false},
	stopWords:               {"stop_words", "number of different stop words", true},
	loremIpsum:              {"lorem_ipsum", `number of lines with "lorem ipsum"`, true},
	curlyBrackets:           {"curly_brackets", "number of lines with a {", true},
	sentences:               {"sentences", "number of sentences in the kept lines", true},
	punctuatedLines:         {"punctuated_lines", "share of kept lines that end in terminal punctuation", false},
	shortLines:              {"short_lines", "share of kept lines that are short", false},
	repeatedLineChars:       {"repeated_line_chars", "share of kept characters in lines that repeat an earlier one", false},
	newlines:                {"newlines", "number of newlines per token in the kept lines", false},
}

// measures holds a value for each signal.
type measures [signalCount]float64

// ratio is 0 where there is nothing to divide by.
func ratio(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
