package pagemeta

import "strings"

// monthNames has a line for each language, with the form that dates use.
//
//nolint:misspell // These are other languages.
const monthNames = `january february march april may june july august september october november december
januar februar märz april mai juni juli august september oktober november dezember
jänner feber maerz april mai juni juli august september oktober november dezember
janvier février mars avril mai juin juillet août septembre octobre novembre décembre
janvier fevrier mrz avril mai juin juillet aout septembre octobre novembre decembre
enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
gener febrer març abril maig juny juliol agost setiembre octubre novembre desembre
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
januari februari maart april mei juni juli augustus september oktober november december
januari februari mrt april maj juni juli augusti september oktober november desember
januar februar marts april maj juni juli august september oktober november december
januari februari maret april mei juni juli agustus september oktober nopember desember
januari februari mac april mei jun julai ogos september oktober november disember
tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta lokakuuta marraskuuta joulukuuta
stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia
styczeń luty marzec kwiecień maj czerwiec lipiec sierpień wrzesień październik listopad grudzień
ledna února března dubna května června července srpna září října listopadu prosince
januára februára marca apríla mája júna júla augusta septembra októbra novembra decembra
januara februara marta aprila maja junija julija avgusta septembra oktobra novembra decembra
január február március április május június július augusztus szeptember október november december
ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie
sausio vasario kovo balandžio gegužės birželio liepos rugpjūčio rugsėjo spalio lapkričio gruodžio
ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık
января февраля марта апреля мая июня июля августа сентября октября ноября декабря
январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь
січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня
януари февруари март април май юни юли август септември октомври ноември декември
ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου νοεμβρίου δεκεμβρίου
يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر
جانفي شباط آذار نيسان أيار حزيران تموز آب أيلول اكتوبر نونبر دجنبر
ژانویه فيفري مارس ابريل ماي جوان جويلية اغسطس شتنبر اکتبر نوامبر دسامبر
בינואר בפברואר במרץ באפריל במאי ביוני ביולי באוגוסט בספטמבר באוקטובר בנובמבר בדצמבר
जनवरी फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर अक्टूबर नवंबर दिसंबर
জানুয়ারি ফেব্রুয়ারি মার্চ এপ্রিল মে জুন জুলাই আগস্ট সেপ্টেম্বর অক্টোবর নভেম্বর ডিসেম্বর
มกราคม กุมภาพันธ์ มีนาคม เมษายน พฤษภาคม มิถุนายน กรกฎาคม สิงหาคม กันยายน ตุลาคม พฤศจิกายน ธันวาคม`

// months has the names, and their first three to five letters where those mean one month only.
var months = func() map[string]int {
	names, short := map[string]int{}, map[string]int{}
	for i, name := range strings.Fields(monthNames) {
		month := i%12 + 1
		names[name] = month
		letters := []rune(name)
		for n := 3; n <= 5 && n < len(letters); n++ {
			prefix := string(letters[:n])
			if other, isTaken := short[prefix]; isTaken && other != month {
				short[prefix] = 0
			} else {
				short[prefix] = month
			}
		}
	}
	short["mar"] = 3 // Finnish does not shorten its November so.
	for name, month := range names {
		short[name] = month
	}
	return short
}()

// compoundMonths are the Levant's names of two words, and Thai abbreviations.
var compoundMonths = map[string]int{
	"كانون الثاني": 1, "تشرين الأول": 10, "تشرين الثاني": 11, "كانون الأول": 12,
	"ม.ค": 1, "ก.พ": 2, "มี.ค": 3, "เม.ย": 4, "พ.ค": 5, "มิ.ย": 6, "ก.ค": 7, "ส.ค": 8, "ก.ย": 9, "ต.ค": 10, "พ.ย": 11, "ธ.ค": 12,
}

// fillers may stand between the parts of a date.
var fillers = newWordSet("st nd rd th of de del d er º m го tháng năm utc gmt cet cest est edt pst pdt")
