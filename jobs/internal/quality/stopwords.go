package quality

import (
	"bytes"
	"slices"

	"github.com/warcmill/warcmill/jobs/internal/quality/token"
)

// A stopList holds the stop words of a language.
type stopList struct {
	// hashes are those of the words that are one token. filter has a bit for each.
	hashes []uint64
	filter [16]uint64
	// phrases are sought anywhere in the text, since its tokens would not show them.
	phrases [][]byte
}

func newStopList(words []string, script string) (list stopList) {
	var scanner token.Scanner
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		text := []byte(word)
		hash := token.Hash(text)
		scanner.Reset(false, 1)
		scanner.Line(text)
		isToken := len(scanner.Tokens) == 1 && scanner.Tokens[0].Hash == hash
		if isToken && !slices.Contains(unspacedScripts, script) {
			list.hashes = append(list.hashes, hash)
			list.filter[hash>>60] |= 1 << (hash % 64)
		} else if word != "" {
			list.phrases = append(list.phrases, text)
		}
	}
	return list
}

func (l *stopList) size() int { return len(l.hashes) + len(l.phrases) }

func (c *Checker) measureStopWords(r *rules, text []byte, measureAll bool) {
	list := &r.stopList
	enough := r.limits[minStopWords]
	if measureAll || !isOn(enough) {
		enough = float64(list.size())
	}
	c.hasStopWord = zeroed(c.hasStopWord, len(list.hashes))
	for _, t := range c.scanner.Tokens {
		if list.filter[t.Hash>>60]>>(t.Hash%64)&1 == 0 {
			continue
		}
		if c.measures[stopWords] >= enough {
			return
		}
		i := slices.Index(list.hashes, t.Hash)
		if i >= 0 && !c.hasStopWord[i] {
			c.hasStopWord[i] = true
			c.measures[stopWords]++
		}
	}
	for _, phrase := range list.phrases {
		if c.measures[stopWords] >= enough {
			return
		}
		if bytes.Contains(text, phrase) {
			c.measures[stopWords]++
		}
	}
}

// defaultStopWords are very common words. Other languages have no rule on stop words.
var defaultStopWords = map[writing]string{
	english:         "the be to of and that have with",
	{"ara", "Arab"}: "في من على إلى أن عن مع التي الذي هذا هذه ما لا أو و",
	{"ces", "Latn"}: "a se na v ve je že s z do to pro o k",
	{"dan", "Latn"}: "og i at er en til på af det med for den",
	{"deu", "Latn"}: "der die das und in zu den von mit ist im für ein eine auf",
	{"ell", "Grek"}: "και το να του η της την με για ο σε από τα",
	{"fas", "Arab"}: "و در به از که را با این است برای",
	{"fra", "Latn"}: "de la le les et des en un une du à est pour que",
	{"hin", "Deva"}: "के में है की और से का को पर ने हैं",
	{"hun", "Latn"}: "a az és hogy is nem egy van meg de",
	{"ind", "Latn"}: "yang dan di dengan untuk dari ini itu dalam pada ke",
	{"ita", "Latn"}: "di e il la che in a per un del è con una",
	{"jpn", "Jpan"}: "の に は を が と で た て も",
	{"kor", "Hang"}: "이 의 는 을 를 에 은 가 다 고",
	{"nld", "Latn"}: "de het een van en in is op te dat met voor",
	{"nor", "Latn"}: "og i er på en til av det som med for å",
	{"pol", "Latn"}: "i w na z się do nie że to o jest a",
	{"por", "Latn"}: "de a o e que do da em para com um uma os",
	{"ron", "Latn"}: "de și şi în la a cu pe din că un o",
	{"rus", "Cyrl"}: "и в на не с что по для к о из а от",
	{"spa", "Latn"}: "de la el que y en a los del se un por con",
	{"swe", "Latn"}: "och i att är en på som av för med det till",
	{"tha", "Thai"}: "ที่ และ ใน ของ การ เป็น มี ได้ ไม่ ให้",
	{"ukr", "Cyrl"}: "і в у на не з що та до для за про",
	{"vie", "Latn"}: "và của là có các được trong cho không một với đã",
	{"zho", "Hani"}: "的 是 在 了 和 有 不 一 为 為 这 這 也",
}
