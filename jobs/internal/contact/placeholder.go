package contact

import (
	"strings"

	"github.com/warcmill/warcmill/internal/weburl"
)

// Manuals and unfinished templates are full of made-up contacts.

var (
	madeUpNames = set(`you your yourname your.name your_name youremail your.email your-email your_email name user username
		someone somebody example sample foo abc xyz xxx xxxx johndoe john.doe janedoe jane.doe firstname.lastname
		first.last firstname lastname name.surname vorname.nachname vorname.name max.mustermann mustermann
		prenom.nom nome.cognome nombre.apellido voornaam.achternaam`)
	madeUpSites = set(`domain company website site yoursite mysite mydomain mycompany mywebsite acme test sample xyz abc xxx
		foo bar email beispiel musterfirma exemple ejemplo dominio empresa`)
)

// isExample reports whether a host is one of those that documentation uses. On
// such a site, made-up contacts are what the page is about.
func isExample(host string) bool {
	tld := weburl.TLD(host)
	return tld == "" || tld == "test" || tld == "localhost" || strings.Contains(host, "example")
}

// isPlaceholderEmail holds text to a higher standard than markup, which someone
// meant to be used.
func isPlaceholderEmail(local, domain string, evidence Evidence) bool {
	site, _, _ := strings.Cut(weburl.Domain(domain), ".")
	yours, ok := strings.CutPrefix(site, "your")
	madeUp := ok && madeUpSites[strings.TrimPrefix(yours, "-")] || madeUpSites[site] && site != "email" && strings.HasSuffix(domain, ".com") && site != "abc"
	if evidence == Text {
		return madeUp || madeUpNames[local] || isExample(domain)
	}
	return ok && madeUp || madeUpNames[local] && (madeUpSites[site] || isExample(domain))
}

// isPlaceholderPhone reports whether a number in E.164 is in the exchange that
// North America keeps for fiction, or ends in a plain run of digits.
func isPlaceholderPhone(number string) bool {
	return strings.HasPrefix(number, "+1") && number[5:8] == "555" ||
		strings.Contains(number, "1234567") || strings.HasSuffix(number, "123456") || strings.HasSuffix(number, "0000000")
}
