package charset

import (
	"testing"

	"golang.org/x/text/encoding/htmlindex"
)

func TestGuessRareEncodingsAndCapitals(t *testing.T) {
	var d Decoder
	for _, c := range []struct{ name, text string }{
		{"x-mac-cyrillic", "Новая библиотека открывается в пятницу. Вся улица ждёт праздника."},
		{"x-mac-cyrillic", "Нова бібліотека відчиняється в п'ятницю. Уся вулиця чекає."},
		{"macintosh", "Die Bücherei öffnet später, und die Schüler müssen draußen warten."},
		{"macintosh", "La bibliothèque est fermée à côté du marché, déjà depuis l’été."},
		{"iso-8859-4", "Bibliotēka šodien ir slēgta, jo lasītāji ēd pusdienas un grāmatas žūst"},
		{"windows-1258", "Thư viê\u0323n mơ\u0309 cư\u0309a đê\u0301n tô\u0301i, ho\u0323c sinh đo\u0323c sách ơ\u0309 đó"},
		{"windows-1258", "THƯ VIÊ\u0323N MƠ\u0309 CƯ\u0309A ĐÊ\u0301N TÔ\u0301I"},
		{"windows-1253", "Η ΒΙΒΛΙΟΘΗΚΗ ΕΙΝΑΙ ΑΝΟΙΧΤΗ ΤΟ ΒΡΑΔΥ"},
		{"windows-1253", "ΠΡΟΣΦΟΡΕΣ ΚΑΙ ΝΕΑ ΤΟΥ ΔΗΜΟΥ"},
		{"windows-1251", "БИБЛИОТЕКА ОТКРЫТА ДО ВЕЧЕРА"},
		{"koi8-r", "БИБЛИОТЕКА ОТКРЫТА ДО ВЕЧЕРА"},
		{"ibm866", "БИБЛИОТЕКА ОТКРЫТА ДО ВЕЧЕРА"},
		{"iso-8859-5", "БИБЛИОТЕКА ОТКРЫТА ДО ВЕЧЕРА"},
		{"windows-1250", "ŚPIĄCA KRÓLEWNA OBUDZIŁA SIĘ PÓŹNĄ NOCĄ"},
		{"windows-1254", "KÜTÜPHANE YARIN AÇILIYOR, ÖĞRENCİLER BEKLİYOR"},
		{"windows-1252", "GRÖSSERE BÜCHER FÜR DIE SCHÜLER"},
	} {
		enc, _ := htmlindex.Get(c.name)
		page := "<p>" + c.text + "</p>"
		body, err := enc.NewEncoder().Bytes([]byte(page))
		if err != nil {
			t.Fatal(c.name, err)
		}
		if got, name := d.ToUTF8(body, "text/html", "", true); string(got) != page {
			t.Errorf("%s in %s is taken for %s", c.text, c.name, name)
		}
	}
}
