// Package curate tests the job that makes a corpus for training.
package curate

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

func TestMain(m *testing.M) { clitest.Main(m) }

type row struct {
	ID, URL, Crawl, Language, Text, Reason, Minhash string

	LanguageScore   *float64 `json:"language_score"`
	ClassifierScore *float64 `json:"classifier_score"`
	Tokens, Words   *int64
	ClusterSize     int `json:"cluster_size"`
}

func curate(t *testing.T, sh *clitest.Shell, line string, more ...string) []row {
	t.Helper()
	return clitest.Rows[row](t, sh.Run(0, append(strings.Fields("run curate "+line), more...)...).Stdout)
}

// verdicts spells the rows as "id" or "id:reason". An archive's pages go by the ends of their URLs.
func verdicts(rows []row) string {
	var all []string
	for _, r := range rows {
		name := r.ID
		if r.URL != "" {
			name = r.URL[strings.LastIndex(r.URL, "/")+1:]
		}
		all = append(all, strings.TrimSuffix(name+":"+r.Reason, ":"))
	}
	return strings.Join(all, " ")
}

func mustBe(t *testing.T, rows []row, want string) {
	t.Helper()
	if got := verdicts(rows); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func funnelOf(t *testing.T, sh *clitest.Shell, dir string) *account.Funnel {
	return &clitest.Rows[rundir.Manifest](t, sh.Read(dir+"/_manifest.json"))[0].Counters.Funnel
}

// texts takes ids and texts in turn, and returns them as JSON lines.
func texts(idsAndTexts ...string) []byte {
	var lines bytes.Buffer
	for i := 0; i < len(idsAndTexts); i += 2 {
		_ = json.NewEncoder(&lines).Encode(map[string]string{"id": idsAndTexts[i], "text": idsAndTexts[i+1]})
	}
	return lines.Bytes()
}

var (
	english = [][]string{
		strings.Fields("The Their That Every Another Our"),
		strings.Fields("old young careful tired cheerful quiet stubborn clever patient honest"),
		strings.Fields("miller farmer baker carpenter neighbour daughter teacher traveller merchant gardener"),
		strings.Fields("repaired watched painted described measured cleaned remembered opened carried followed"),
		{"the"},
		strings.Fields("wheel bridge window ladder basket wagon kitchen letter harvest stable river orchard"),
		strings.Fields("with without beside behind before after"),
		strings.Fields("friends children visitors horses strangers cousins workers"),
		strings.Fields("and but while because"),
		strings.Fields("everyone nobody someone he she"),
		strings.Fields("laughed. waited. listened. agreed. rested. wondered. returned. answered."),
	}
	german = [][]string{
		strings.Fields("Der Dieser Jeder Unser Ein Mancher"),
		strings.Fields("alte junge müde fröhliche ruhige kluge geduldige ehrliche fleißige"),
		strings.Fields("Müller Bauer Bäcker Tischler Nachbar Lehrer Händler Gärtner Fischer"),
		strings.Fields("reparierte betrachtete bemalte beschrieb öffnete reinigte verkaufte suchte"),
		strings.Fields("die eine seine keine"),
		strings.Fields("Mühle Brücke Leiter Küche Scheune Truhe Kutsche Schleuse Hütte"),
		strings.Fields("mit von neben hinter vor"),
		strings.Fields("Freunden Kindern Besuchern Pferden Fremden Arbeitern"),
		strings.Fields("und aber doch denn"),
		strings.Fields("niemand jemand er sie"),
		strings.Fields("lachte. wartete. nickte. schlief. staunte. antwortete."),
	}
)

// story returns paragraphs that pass for prose. Each sentence has a word of each list.
func story(language [][]string, seed uint64) string {
	rng := rand.New(rand.NewPCG(seed, 1))
	var paragraphs []string
	for range 6 {
		var words []string
		for range 3 {
			for _, choices := range language {
				words = append(words, choices[rng.IntN(len(choices))])
			}
		}
		paragraphs = append(paragraphs, strings.Join(words, " "))
	}
	return strings.Join(paragraphs, "\n")
}

func article(name, text string) fixture.Page {
	body := "<!doctype html><title>The mill</title><nav><a href=/>Home</a> <a href=/shop>Shop</a></nav><main><p>"
	return fixture.Page{URL: "https://mill.test/" + name, Body: body + strings.ReplaceAll(text, "\n", "</p><p>") + "</p></main>"}
}
