package postal

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

var marks = strings.NewReplacer("¶", string(BlockMark), "^", string(InlineMark))

func find(text, home string) []Address {
	return new(Finder).Find([]byte(marks.Replace(text)), func() string { return home })
}

// Each sample has its address in braces, after the country that it must show. ¶ and ^ are the marks.
var samples = []string{
	"US Mill Inc.¶{12 N. Weir St., Suite 400¶Oak Falls, IL 62799-1234¶USA}¶Phone: 202-555-0143",
	"US © 2024 Mill | {4100 Weir Parkway #12 • St. Elmo, New Mexico 87999} | Privacy",
	"US Visit us at {7 Weir Ave Oak Falls NY 10999}. We are open.",
	"US {Suite 20, 9 Weir Road, Oak Falls, TX 75999}",
	"US Mill LLC, {P.O. Box 4711, Oak Falls, WY 82999}",
	"US {2277 Three Weirs Rd, Oak Falls, MD 20999}",
	"US Address: {25 Oleaster, Oak Falls, CA 92999}",
	"CA {200-41 Weir Street West¶Oakford, Ontario¶K9Z 9Z9¶Canada}",
	"CA {41, rue du Moulin, Sainte-Anne (Québec) G9Z 9Z9}",
	"AU {Level 3, 14 Weir Parade¶Oak Bay NSW 2999}",
	"AU {3/14 Weir St, Oak Bay, Victoria, 3999, Australia}",
	"NZ {14 Weir Street, Oak Bay, Auckland 1099, New Zealand}",
	"GB Registered office: {Mill House, 4 Weir Lane, Oakton upon Sea, Kent, ZZ1 1ZZ}. Company 01234567",
	"GB Mill Ltd¶{Unit 4¶Weir Industrial Estate¶Oakton¶ZZ10 1ZZ}",
	"GB Mill Limited {Weir House, The Bury, Oakton ZZ1A 1ZZ}",
	"GB Registered in England, no 01234567 | {4 Weir Lane, Oakton ZZ1 1ZZ}",
	"IE {4 Weir Quay, Dublin 2, D02 XY99, Ireland}",
	"IN {14, Weir Road, Oak Nagar, Pune - 411999}",
	"-- Talmühle GmbH¶{Erfundene Straße 12¶12399 Bad Talheim}¶Tel. 030 1234",
	"-- Talmühle GmbH {Wehrstr. 3 a · 12399 Talheim an der Oder} Telefon: 030",
	"-- Wir sind in der {Talheimer Straße 3-5 in 12399 Talheim} zu finden.",
	"-- Ada Müller, {Wehrstr.7, 12399 Talheim}",
	"-- {Am alten Wehr 4¶12399 Talheim}",
	"-- {Wehrweg 4¶Haus B¶12399 Talheim}",
	"-- {Postfach 10 20 30, 12399 Talheim}",
	"DE {Im Winkel 4, D-12399 Talheim}",
	"AT {Wehrgasse 15 / 1 / 9¶A-1099 Wien¶Österreich}",
	"-- {Wehrgasse 15/Top 3, 1099 Wien}",
	"CH {Chemin du Moulin 4, CH-1099 Valbourg}",
	"-- SARL Moulin, {12 bis, rue du vieux moulin, 75099 Paris Cedex 08}",
	"FR {4 avenue de l'Écluse¶BP 12¶69999 Saint-Val-sur-Saône¶France}",
	"-- Siège social : {2 place du Moulin - 33999 Valbourg}",
	"-- {C/ del Molino, 12, 3º B¶28999 Valdemolino (Madrid)}",
	"-- {Calle Molino nº 12, 2º izq., 28999, Madrid}",
	"ES {Avda. de la Presa s/n, 41999 San Juan del Molino, España}",
	"-- Mulino S.r.l. - {Via del Mulino, 12 - 20999 Valmulino (MI)} - P.IVA 01234567890",
	"-- Sede: {Piazza IV Mulini 3/A, 00199 Roma RM}",
	"NL Molen B.V.¶{Van Stuwstraat 12-A¶1099 ZZ Den Dam}¶KvK 1234",
	"NL {Postbus 12, 5299ZZ 's-Molenbosch}",
	"BE {Stuwlaan 12 bus 3, 9099 Molendam, België}",
	"PL Młyn Sp. z o.o., {ul. Młyńska 12/3, 00-999 Nowy Młyn}",
	"PL {al. Jana Młynarza II 12 lok. 4¶00-999 Warszawa}",
	"PT {Rua do Moinho, 12, 2.º Esq.¶1099-999 Lisboa}",
	"BR {Av. do Moinho, 1200, sala 3 - Vila Nova, São Paulo - SP, 01999-999}",
	"BR {Rua do Moinho, nº 12 - Centro¶CEP: 13999-999 - Vale Novo/SP}",
	"MX {Av. del Molino 12, Col. Centro, C.P. 06999 Valle Nuevo, México}",
	"-- {Kvarngatan 12, 114 99 Stockholm}",
	"DK {Møllevej 12, DK-8099 Mølleby}",
	"CZ {Mlýnská 12/3, 110 99 Praha 1, Česká republika}",
	"JP 株式会社水車¶{〒100-9999¶東京都千代田区水車町1-2-3 水車ビル5F}¶TEL 03-1234-5678",
	"JP 住所：{〒５３０－９９９９ 大阪市北区水車１丁目２番３号}",
	"JP 本社は{長野県水車郡谷町川原12番地}です。",
	"CN 地址：{浙江省杭州市西湖区水车路12号水车大厦3楼301室} 电话：0571",
	"CN 公司位于{北京市海淀区水车大街甲12号}，欢迎",
	"CN 地址：{北京市海淀区水车路88号MILL水车城A座1201室} 邮编：100999",
	"CN 地址：{广东省深圳市南山区水车园南区水车七道R9-B栋5楼}",
	"CN 地址：{杭州市西湖区水车大厦5楼} 电话：0571",
	"PL Młyn¶{31-999 Nowy Młyn, ul. Młyńska 9 lok. 2}¶NIP 123",
	"AT Mühle¶{A-5099 Talheim, Wehrgasse 9}¶Tel. 0662",
	"-- Mühle¶{12399 Talheim, Alte Wehrstraße 9 a}",
	"CZ Mlýn¶{CZ-110 99 Praha 1, Mlýnské náměstí 12}",
	"-- Lager¶12398 Bergheim¶{Wehrweg 4, 12399 Talheim}",
	"CA Mill¶{1250, boul. du Moulin Ouest, bureau 2200, Sainte-Anne (Québec) H9Z 9Z9}",
	"-- {Straße des 19. Mai 135, 12399 Talheim}",
	"NL {Stuwgracht 123-II¶1099 ZZ Dam}",
	"NL {Stuwgracht 123 hs, 1099 ZZ Dam}",
	"NL {Stuwgracht 123bis, 1099 ZZ Dam}",
	"NL Molen¶{De Stuwkade 5, 1099 ZZ Dam}",
	"NL Molen¶{Jan van Stuwstraat 5, 1099 ZZ Dam}",
	"FR Mairie¶{Place du Moulin, 24999 Valbourg, France}",
	"FR Moulin¶{ZA des Écluses¶F-24999 Valbourg}",
	"FR Moulin¶{Lieu-dit Les Écluses, 24999 Valbourg, France}",
	"NL Molen¶{2e Jan Stuwstraat 8, 1099 ZZ Dam}",
	"-- {Plaza del Molino, 3, entresuelo, 37999 Valdemolino}",
	"-- {S.S. 99 Mulinese, 45 - 42999 Borgo Mulino (RE)}",
	"PL {ul. gen. Jana Młynarza 12, 41-999 Młyn}",
	"BR {Av. Brig. Moinho, s/nº, térreo, Vale Novo - GO, 74999-999}",
	"AU Mill¶{Cnr Weir & Mill Streets, Oak Bay VIC 3999}",
	"BR Moinho¶{SCS Quadra 99, Bloco Z, Sala 301, Brasília - DF, 70399-999}",
	"-- {Ctra. del Molino, km 14,5 - 28999 Valdemolino}",
	"GB Mill¶{The Old Malthouse, Weir Lane, Oakton, Kent, ZZ9 9ZZ}",
}

func TestAddresses(t *testing.T) {
	separators := strings.NewReplacer("¶", ", ", " • ", ", ", " · ", ", ")
	for _, sample := range samples {
		country, text, _ := strings.Cut(sample, " ")
		want := Address{Text: separators.Replace(text[strings.Index(text, "{")+1 : strings.Index(text, "}")]), Country: strings.Trim(country, "-")}
		got := find(braces.Replace(text), "DE")
		if len(got) != 1 || got[0].Text != want.Text || got[0].Country != want.Country {
			t.Errorf("%s\n got %+v", sample, got)
		}
	}
}

func TestTagsAndIndentsDoNotShow(t *testing.T) {
	got := find("^W^ehrstraße\u00a04^,\n"+strings.Repeat("\t", 60)+"^12399^Talheim^¶", "")
	if len(got) != 1 || got[0].Text != "Wehrstraße 4, 12399 Talheim" {
		t.Error(got)
	}
}

func TestLookalikes(t *testing.T) {
	for _, text := range []string{
		"Posted March 12, 2019¶Weir Road Closes", "Seite 12, 12399 Treffer", "Platz 3, 12399 Punkte", "Rated 4 out of 5¶46971 Reviews",
		"Order ID 12399", "Oak Falls, IL 62799", "12399 Talheim", "Sent via Mill 3, 2019 Edition", "Top 10 Ways To Drive IN 12399 Steps",
		"Amtsgericht Talheim HRB 12399 Geschäftsführer", "Board X5 4WD", "Der Weg 2, 2019 Talheim", "took place in 12 of 12399 Homes",
		"Formel 1, 2024 Monaco¶", "北京市地铁沿水车路12号线", "東京都水車区では12人",
		"東京都水車区で2020-1-15に開催", "東京都水車区役所2021-3-9¶", "2 place de parking, 15000 Euros", "Mühle¶25000 Kunden, Wehrweg 4",
		"Mühle¶2019 Talheim, Wehrweg 4", "Mühle¶12399 Talheim, Platz 3", "Mühle¶12399 Talheim, Wehrweg 4 gesperrt",
		"Lauf¶12000 Läufer, Startplatz 3", "Bestellung 12, 12399 Versandt", "Place de Parking, 15000 Visites", "杭州市西湖区水车大厦5楼发生火灾",
	} {
		if got := find(text, "DE"); len(got) > 0 {
			t.Errorf("%s gives %+v", text, got)
		}
	}
	if got := find("Series 40¶21760 Cores", "US"); len(got) > 0 {
		t.Errorf("a street without a kind counts abroad: %+v", got)
	}
}

func TestKeys(t *testing.T) {
	addresses := [][]string{
		{"Wehrstraße 12, 12399 Talheim", "WEHRSTR.12 D-12399 Talheim, Deutschland", "Wehr-Strasse 12, Talheim, Bayern, 12399, DE"},
		{"Wehrstraße 12a, 12399 Talheim", "Wehrstr. 12 A, 12399 Talheim"},
		{"Wehrstraße 12, 12398 Talheim"},
		{"Wehrweg 12, 12399 Talheim"},
		{"Mühlweg 3-5, 1099 Wien", "Muehlweg 3 - 5, A-1099 Wien", "Mühlweg 3–5, Wien, 1099, AT"},
		{
			"12 North Weir Street, Suite 400, Oak Falls, Illinois 62799-1234, USA", "12 N. Weir St. #400 Oak Falls IL 62799",
			"Ste 400, 12 N Weir St, Oak Falls, IL, 62799, US", "12 N Weir St, Suite #400, Oak Falls, 62799",
		},
		{"12 N Weir St, Suite 401, Oak Falls, IL 62799"},
		{"12 N Weir St, Suite A, Oak Falls, IL 62799"},
		{"12 N Weir St, Suite B, Oak Falls, IL 62799"},
		{"400 N Weir St, Suite 12, Oak Falls, IL 62799"},
		{"12 S Weir St, Suite 400, Oak Falls, IL 62799"},
		{"12000 Fifth Avenue, 3rd Floor, Oak Falls, NY 10999", "12000 5th Ave, Floor 3, Oak Falls, NY, 10999"},
		{"P.O. Box 4711, Oak Falls, WY 82999", "PO Box 4711 Oak Falls, Wyoming, 82999, US"},
		{"P.O. Box 4712, Oak Falls, WY 82999"},
		{"4 Weir Lane, Oakton, Kent, ZZ1 1ZZ", "4 Weir Ln, Oakton ZZ11ZZ, United Kingdom"},
		{"12, rue de l'Écluse, 75099 Paris Cedex 08", "12 Rue de l’Ecluse, Paris, Île-de-France, 75099, FR"},
		{"Via del Mulino, 12 - 20999 Valmulino (MI)", "Via del Mulino 12, Valmulino, MI, 20999, IT"},
		{"Calle Molino nº 12, 28999 Madrid", "C/Molino, 12, Madrid, 28999"},
		{"ul. Młyńska 12/3, 00-999 Warszawa", "Mlynska 12/3, Warszawa, 00-999, PL"},
		{"Stuwstraat 12, 1099 ZZ Dam", "Stuwstraat 12, Dam, 1099ZZ, NL"},
		{"Stuwstraat 12, 1099 ZX Dam"},
		{"Stuwstraat 12-II, 1099 ZZ Dam", "Stuwstraat 12 II, 1099 ZZ Dam"},
		{"Stuwstraat 12-III, 1099 ZZ Dam"},
		{"ul. Młyńska 9, 31-999 Młyn", "31-999 Młyn, ul. Młyńska 9"},
		{"Wehrgasse 9, 5099 Talheim", "A-5099 Talheim, Wehrgasse 9"},
		{"Avenida do Moinho, 1200 - Centro, São Paulo - SP, CEP 01999-999", "Av. do Moinho 1200, Sao Paulo, SP, 01999999, BR"},
		{"1 Weir Lane, Oakton", "1 Weir Ln., Oakton, GB"},
		{"1 Weir Lane, Elmton"},
		{"〒100-9999, 東京都千代田区水車町1-2-3", "〒１００－９９９９ 千代田区水車町一丁目２番３号", "水車町1-2-3, 千代田区, 東京都, 100-9999, JP"},
		{"〒100-9999 東京都千代田区水車町1-2-4"},
		{"浙江省杭州市西湖区水车路12号", "西湖区水车路１２号, 杭州市, 浙江省, 310099, CN"},
	}
	owners := map[string]string{}
	for _, spellings := range addresses {
		key := Key(spellings[0])
		if other, ok := owners[key]; ok {
			t.Errorf("%q and %q share %q", other, spellings[0], key)
		}
		owners[key] = spellings[0]
		for _, spelling := range spellings {
			if got := Key(spelling); got != key {
				t.Errorf("%q has %q, not %q", spelling, got, key)
			}
		}
	}
}

// Work that grew with the square of any of these would run into the test's time limit.
func TestRepetitiveText(t *testing.T) {
	testenv.Slow(t)
	for _, piece := range []string{"1", "12399 A ", "Weg 1 ", "市", "区1-", " ", "A1 1AA "} {
		got := find(strings.Repeat(piece, 1<<16/len(piece))+"¶。¶Wehrweg 4, 12399 Talheim", "DE")
		if len(got) == 0 {
			t.Errorf("nothing after many %q", piece)
		}
	}
}

var braces = strings.NewReplacer("{", "", "}", "")

func checkAnyText(t *testing.T, text string) (addresses int) {
	Key(text)
	found := find(text, "DE")
	for _, a := range found {
		if !utf8.ValidString(a.Text) || strings.ContainsFunc(a.Text, func(r rune) bool { return r < ' ' }) || Key(a.Text) == "" {
			t.Errorf("%+v gives %+v", text, a)
		}
	}
	return len(found)
}

func TestSplicedSamples(t *testing.T) {
	rng, addresses := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		var text strings.Builder
		for range 1 + rng.IntN(3) {
			sample := braces.Replace(samples[rng.IntN(len(samples))])
			from := rng.IntN(len(sample))
			text.WriteString(sample[from:min(len(sample), from+rng.IntN(len(sample)))])
		}
		addresses += checkAnyText(t, text.String())
	}
	if addresses == 0 {
		t.Error("no text had an address")
	}
}

func FuzzFind(f *testing.F) {
	for _, sample := range samples {
		f.Add(braces.Replace(sample))
	}
	f.Fuzz(func(t *testing.T, text string) { checkAnyText(t, text) })
}
