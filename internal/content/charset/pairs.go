package charset

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Greek in capitals reads as plausible Russian in KOI8-R, and so does Russian in
// capitals, as far as single letters tell. Pairs of letters tell them apart.
//
// Each word of a list is a letter and then those that usually follow it, and "_" is
// the edge of a word. A list covers 93% of the pairs in the news stories of NTREX.
const (
	russianPairs = `_спнвокидтмзбрчгеуалэфхжшящц а_тнлвсркзмдйпеячбгхцжщшю боериылаъ в_аоеиыъсрнл гоарил_ даеои_нувжсърл
		е_нтрдлсмйзкгвжчпшще жеидан заи_вно и_тнялзсемквричдцхйго й_сн коаи_ртулеъ лиеао_ьяную м_еаиоупн
		наиое_ытнсдяугц о_тврслндмбгйкпжезчия пораеиул раеои_унтяыдъсв сте_килоапяъвунсмрь то_аеирвьнсуък
		у_дчтсбрплюжвнм х_оа цие чеиатн шеиа щеиа ъртлдм ы_хеймл ь_н эт ю_ я_тв`
	ukrainianPairs = `_пвзнсдтмкрбяоуіщагчлцйфшхеїєж а_нлтврмсдкзйчгєхпцюжбя буоіарлеи_ в_іаиоенсул гоаруліе доеаі_инужлс
		ер_ндзмсйлтквпж же_наиу за_нвімуиор и_твмнсхкйлдчрзц й_онс коаиі_урлте лиьаіоеяюу м_оаіиуеп наіоиеня_утдьскгц
		о_вмргнсдлбткзжпїюч пореіаиул_ роаеиіу_тнсд стяу_пьлеікоиван тиаоьреуі_вн у_влтдсрпнмбєч фо х_о ціеь чианеоіу
		шеиоат що ь_кнсош ю_т я_квтмд є_т і_двнслтйїкзчмряшг ї_`
	greekPairs = `_τεσπακμοδνγηθβχυφλρι α_νιστπρλμκγθυδφ βαο γιοκεα διεηουα ει_ρσντπλυκχξμγδ ζοε η_σνμτλρκθγ θεαη
		ι_ασκνοτεδμλωρπχζ καοεηρτιλ λεοιαηλωυ μεαοπιη ν_ατοειηω ξε ου_νσιτρμλπκγδχφ ποαεριλη ροιαεωηγ σ_τεηυιοαμκχ
		τοηαιεωρ_υ υ_νσμτπρλ φοαε χεοαρ ωνσ_ρτπ`
)

const scoreUsualPair, scoreOddPair = 0.3, -2.5

type pairSet map[[2]rune]bool

func newPairSet(list string) pairSet {
	set := pairSet{}
	for word := range strings.FieldsSeq(list) {
		letters := []rune(word)
		for _, next := range letters[1:] {
			set[[2]rune{letters[0], next}] = true
		}
	}
	return set
}

func (s pairSet) score(before, r rune) float64 {
	if len(s) == 0 {
		return 0
	}
	switch pair := [2]rune{bareLetter(before), bareLetter(r)}; {
	case pair == [2]rune{'_', '_'}:
		return 0
	case s[pair]:
		return scoreUsualPair
	}
	return scoreOddPair
}

// bareGreek has the letters as they are in capitals, which take no accents.
var bareGreek = map[rune]rune{'ά': 'α', 'έ': 'ε', 'ή': 'η', 'ί': 'ι', 'ϊ': 'ι', 'ό': 'ο', 'ύ': 'υ', 'ώ': 'ω', 'ς': 'σ'}

func bareLetter(r rune) rune {
	if r < utf8.RuneSelf || !unicode.IsLetter(r) {
		return '_'
	}
	r = unicode.ToLower(r)
	return cmp.Or(bareGreek[r], r)
}
