package token

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxException is a size in bytes that no exception passes.
const maxException = 20

// An exception is a field that has a split of its own.
type exception struct {
	cuts []int
	// pieces is how many tokens the other rules would make of it.
	pieces int
}

func (e *exception) appendCuts(cuts []int, offset int) []int {
	for _, cut := range e.cuts {
		cuts = append(cuts, offset+cut)
	}
	return cuts
}

type exceptions struct {
	byHash map[uint64]*exception
	// filter has a bit for each hash, and spares most words the map.
	filter [1 << 11]uint64
	// mostPieces has, for each first byte, the greatest pieces of an exception.
	mostPieces [256]int
}

func (e *exceptions) mayHave(hash uint64) bool { return e.filter[hash>>53]>>(hash%64)&1 != 0 }

func (e *exceptions) find(text []byte) *exception {
	if len(text) > maxException {
		return nil
	}
	hash := Hash(text)
	if !e.mayHave(hash) {
		return nil
	}
	return e.byHash[hash]
}

// In these lists a bar divides the tokens of an exception.
const (
	abbreviations = `Mr. Mrs. Ms. Messrs. Dr. Prof. Rev. Gen. Adm. Gov. Sen. Rep. Jr. St. Mt. Ph.D. Bros. Co. co. Corp. Inc. Ltd.
		a.m. p.m. e.g. E.g. E.G. i.e. I.e. I.E. vs. v.s. w/o and/or C++ ä. ö. ü. °|C|. °|F|. °|K|. °|c|. °|f|. °|k|.
		Jan. Feb. Mar. Apr. Jun. Jul. Aug. Sep. Sept. Oct. Nov. Dec.
		Ak. Ala. Ariz. Ark. Calif. Colo. Conn. D.C. Del. Fla. Ga. Ia. Id. Ill. Ind. Kan. Kans. Ky. La. Mass. Md. Mich. Minn. Miss.
		Mo. Mont. N.C. N.D. N.H. N.J. N.M. N.Y. Neb. Nebr. Nev. Okla. Ore. Pa. S.C. Tenn. Va. Wash. Wis.`
	clipped = `'' 's 'S ‘s ‘S 'd 'll 're 'em 'bout 'nuff 'cause 'Cause 'cos 'Cos 'coz 'Coz 'cuz 'Cuz y'|all y|all`
	// These may also start with a capital.
	informal = `can|not gon|na got|ta let|'s c'm|on how|'d|'y ma'am o'clock ol' doin' goin' havin' lovin' nothin' nuthin' somethin'`
	smileys  = `:) :)) :))) :-) :-)) :-))) :( :(( :((( :-( :-(( :-((( :') :'-) :'( :'-( ;) ;-) ;D ;-D (: (-: (; (-; ): )-: [: [-:
		:] :-] :} :-} :> :-> :* :-* :/ :-/ :0 :-0 :1 :3 :-3 :D :-D :O :-O :o :-o :o) (o: :P :-P :p :-p :X :-X :x :-x :() >:( >:o
		=) =( (= =/ =3 =D =[ =] [= ]= 8) 8-) (-8 8-D <3 <33 <333 </3 ^_^ ^__^ ^___^ (^_^) -_- -__- (-_-) ._. (._.) (*_*) (>_<)
		>.< >.> <.< ;_; @_@ o.O O.o O.O \") <space>`
	// notContracted are words that only look like contractions without an apostrophe.
	notContracted = "ill its hell shell shed well were whore"
)

// contractions lists stems, and the endings that each can take.
var contractions = [][2]string{
	{"i", "'m 'm|a"},
	{"i you he she it we they who what when where why how there that this these those", "'ll 'll|'ve 'd 'd|'ve"},
	{"i you we they who what when where why how there these those could might must should would not", "'ve"},
	{"you we they who what when where why how there these those", "'re"},
	{"he she it who what when where why how there that this", "'s"},
	{"ca could do does did had may might must need ought sha should wo would", "n't n't|'ve"},
	{"ai are is was were have has dare", "n't"},
}

func listExceptions() []string {
	words := strings.Fields(informal)
	for _, group := range contractions {
		for stem := range strings.FieldsSeq(group[0]) {
			for ending := range strings.FieldsSeq(group[1]) {
				words = append(words, stem+"|"+ending)
				bare := strings.ReplaceAll(ending, "'", "")
				if !slices.Contains(strings.Fields(notContracted), stem+bare) {
					words = append(words, stem+"|"+bare)
				}
			}
		}
	}
	all := strings.Fields(abbreviations + " " + clipped + " " + smileys)
	for _, word := range words {
		all = append(all, word, strings.ToUpper(word[:1])+word[1:])
	}
	for initial := 'a'; initial <= 'z'; initial++ {
		all = append(all, string(initial)+".")
	}
	for hour := 1; hour <= 12; hour++ {
		for _, half := range []string{"am", "pm", "a.m.", "p.m."} {
			all = append(all, strconv.Itoa(hour)+"|"+half)
		}
	}
	return all
}

var englishExceptions = sync.OnceValue(func() *exceptions {
	table := &exceptions{byHash: map[uint64]*exception{}}
	plain := english{classes: classes(), exceptions: new(exceptions)}
	add := func(spelling string) {
		var text []byte
		known := new(exception)
		for part := range strings.SplitSeq(spelling, "|") {
			text = append(text, part...)
			known.cuts = append(known.cuts, len(text))
		}
		known.pieces = len(plain.split(text))
		table.mostPieces[text[0]] = max(table.mostPieces[text[0]], known.pieces)
		hash := Hash(text)
		table.byHash[hash] = known
		table.filter[hash>>53] |= 1 << (hash % 64)
	}
	for _, spelling := range listExceptions() {
		add(spelling)
		add(strings.ReplaceAll(spelling, "'", "’"))
	}
	return table
})
