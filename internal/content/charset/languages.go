package charset

// A language is what guessing knows of the text that some encodings carry.
type language struct {
	encodings string // in order of preference
	domains   string // top-level domains where it is expected
	script    script
	prior     float64
	// letters are those beyond ASCII, in lower case and roughly by falling
	// frequency. For ideographs and syllables they are only the commonest.
	letters string
	pairs   string // see russianPairs
	// everyday is the span of codes, in the first encoding, that its national
	// standard sets aside for the characters in everyday use.
	everyday [2]uint16
}

type script uint8

const (
	latin      script = iota // accented letters among those of ASCII
	alphabetic               // whole words beyond ASCII, a byte for each letter
	eastAsian                // two bytes for each character
)

const (
	central = "windows-1250 iso-8859-2"
	baltic  = "windows-1257 iso-8859-13 iso-8859-4"
)

var languages = []language{
	{encodings: nameWestern, domains: "uk us au nz ie", prior: 5, letters: "é’\u00a0–“”©—…"}, // English has signs instead
	{encodings: nameWestern, domains: "fr be ch ca lu", prior: 4, letters: "éèàêçôîùâûïëœ"},
	{encodings: nameWestern, domains: "de at ch", prior: 4, letters: "üäößé"},
	{encodings: nameWestern, domains: "es mx ar cl co pe cat", prior: 4, letters: "óíáéñúàèçòü"},
	{encodings: nameWestern, domains: "pt br", prior: 4, letters: "ãçáéíóêõúàâô"},
	{encodings: nameWestern, domains: "it nl", prior: 4, letters: "èàéùòìëï"},
	{encodings: nameWestern, domains: "se no dk fi", prior: 4, letters: "äåöøæé"},
	{encodings: nameWestern, domains: "is fo", letters: "ðáíþóæöúéýø"},
	{encodings: "macintosh", prior: -4, letters: "é’“”üäöèàóíá–—ñçß"},
	{encodings: central, domains: "pl", letters: "łęążóśćńź"},
	{encodings: central, domains: "cz sk", letters: "íáéěýřčžšůúňťľôóďä"},
	{encodings: central, domains: "hu", letters: "áéóöőíüúű"},
	{encodings: central, domains: "hr si ba rs", letters: "čšžćđ"},
	{encodings: central, domains: "ro md", letters: "ăţşîâ"},
	{encodings: "windows-1258", domains: "vn", prior: -2, letters: "\u0323\u0301đôê\u0309ươ\u0300àáâ\u0303ăóíúùéè"},
	{encodings: "windows-1254", domains: "tr", letters: "ıüşçğöİâ"},
	{encodings: baltic, domains: "lt", prior: -2, letters: "ėšųžąįūčę"},
	{encodings: baltic, domains: "lv", prior: -2, letters: "āēīšūņļžķģč"},
	{
		encodings: "windows-1251 koi8-r ibm866 iso-8859-5 x-mac-cyrillic", domains: "ru by kz su bg rs mk xn--p1ai", script: alphabetic,
		prior: 2, pairs: russianPairs, letters: "оеаинтсрвлкмдпуяыьгзбчйхжшюцщэфъјёљњћ",
	},
	{
		encodings: "windows-1251 koi8-u x-mac-cyrillic", domains: "ua", script: alphabetic,
		pairs: ukrainianPairs, letters: "оаниівтеркслудмпязьбгчхцйюжєїшщфґ",
	},
	{encodings: "windows-1253 iso-8859-7", domains: "gr cy", script: alphabetic, pairs: greekPairs, letters: "αοτεινρσκπμυληςίόάέδγήωχύθώφβξζψϊ"},
	{encodings: "windows-1255", domains: "il", script: alphabetic, letters: "יוהלתרמאבשנעדםקחכפסןצטגזךףץ"},
	{
		encodings: "windows-1256 iso-8859-6", domains: "sa eg ae ir iq jo kw sy lb ma dz tn pk", script: alphabetic,
		letters: "اليمونرتبةعدهفسقكأحجصطشخإىزضثذغکئءظپآؤگچ",
	},
	{encodings: "windows-874", domains: "th", script: alphabetic, letters: "านรอก่เง้มยัวีลดทิตสะปบคหแพไขจใืช็ูุำึโ์ถผซธศณษญภฟฐฉๆฝฮ"},
	{
		encodings: "gbk", domains: "cn sg", script: eastAsian, prior: 2, everyday: [2]uint16{0xB0A1, 0xD7F9},
		letters: "的一是不了在人有我他这中大来上国个到们为和你地出时年就要也可以会对生能文用网新页首发公司产品联系关于信息业学",
	},
	{
		encodings: "big5", domains: "tw hk mo", script: eastAsian, everyday: [2]uint16{0xA440, 0xC67E},
		letters: "的一是不了在人有我他這中大來上國個到們為和你地出時年就要也可以會對生能文用網新頁首發公司產品聯關於資訊業學",
	},
	{
		encodings: "euc-jp shift_jis", domains: "jp", script: eastAsian, prior: 2, everyday: [2]uint16{0xB0A1, 0xCFD3},
		letters: "日本人年月大会一中国語社出者時行見上情報新合東京" + kana,
	},
	{
		encodings: "euc-kr", domains: "kr", script: eastAsian, prior: 1, everyday: [2]uint16{0xB0A1, 0xC8FE},
		letters: "이다는의에을를하가고지한기로서사은니리도자대스시정수인일어있합습보나과해으전용국세요소개회문상제성원" +
			"트부구주장없안라만들적것여화비동",
	},
}

const kana = "あいうえおかきくけこさしすせそたちつてとなにのはへまみめもやよらりるれろわをんがじずだでどばっ" +
	"アイウエオカキクケコサシスセタチテトナニハフホマミムメラリルレロングジデドバビブパプペポッャュョァィェー"
