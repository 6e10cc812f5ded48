package office

import (
	"archive/zip"
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

// parts alternates the names and contents of a file's parts.
type parts []string

func (p parts) with(name, content string) parts { return append(p.without(name), name, content) }

func (p parts) without(name string) (rest parts) {
	for pair := range slices.Chunk(p, 2) {
		if pair[0] != name {
			rest = append(rest, pair...)
		}
	}
	return rest
}

func (p parts) deflated() []byte { return fixture.Zip(p...) }

// stored has no compression, and its sizes are in the local headers.
func (p parts) stored() []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for pair := range slices.Chunk(p, 2) {
		size := uint64(len(pair[1]))
		entry, _ := w.CreateRaw(&zip.FileHeader{Name: pair[0], CRC32: crc32.ChecksumIEEE([]byte(pair[1])), CompressedSize64: size, UncompressedSize64: size})
		_, _ = io.WriteString(entry, pair[1])
	}
	_ = w.Close()
	return file.Bytes()
}

// rels takes pairs such as "slide one.xml", whose ids are r0, r1 and so on.
func rels(kindsAndTargets ...string) string {
	list := ""
	for i, pair := range kindsAndTargets {
		kind, target, _ := strings.Cut(pair, " ")
		list += fmt.Sprintf(`<Relationship Id="r%d" Type="http://purl.oclc.org/ooxml/officeDocument/relationships/%s" Target="%s"/>`, i, kind, target)
	}
	return "<Relationships>" + list + "</Relationships>"
}

func ooxml(contentType, main string, rest ...string) parts {
	return append(parts{
		contentTypesPart, `<Types><Override ContentType="application/vnd.` + contentType + `.main+xml"/></Types>`,
		"_rels/.rels", rels("officeDocument "+main, "core-properties core.xml"),
		"core.xml", `<cp><dc:title> Tide
tables</dc:title><dc:creator>Ida Marsh</dc:creator><t:created>2024-03-09T10:00:00Z</t:created></cp>`,
	}, rest...)
}

func run(text string) string       { return "<w:r><w:t>" + text + "</w:t></w:r>" }
func paragraph(text string) string { return "<w:p>" + run(text) + "</w:p>" }
func body(xml string) string       { return "<w:document><w:body>" + xml + "</w:body></w:document>" }

func scriptRun(height, text string) string {
	return `<w:r><w:rPr><w:vertAlign w:val="` + height + `script"/></w:rPr><w:t>` + text + "</w:t></w:r>"
}

func field(kind string) string { return `<w:r><w:fldChar w:fldCharType="` + kind + `"/></w:r>` }

const reportBody = "odd/main part.xml"

var report = ooxml("ms-word.document.macroEnabled", "/Odd/main%20part.xml",
	"odd/_rels/main part.xml.rels", rels("header h.xml", "header h.xml", "footnotes ../n.xml", "styles s.xml", "diagramData d.xml", "aFChunk c.html"),
	"odd/h.xml", "<w:hdr>"+paragraph("Head")+"</w:hdr>",
	"n.xml", "<w:footnotes><w:footnote>"+paragraph("Note")+"</w:footnote></w:footnotes>",
	"odd/s.xml", `<w:styles><w:style w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style></w:styles>`,
	"odd/d.xml", "<dgm:dataModel><dgm:pt><dgm:t><a:p><a:r><a:t>Step</a:t></a:r></a:p></dgm:t></dgm:pt></dgm:dataModel>",
	"odd/c.html", "<p>Merged",
	reportBody, `<?xml version="1.0"?><!-- a > b -->`+body(
		`<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>`+run("Fish &amp; <![CDATA[<chips>]]>&#xe9;&#1;")+"<w:del>"+run("gone")+"</w:del><w:ins>"+run(" new")+"</w:ins></w:p><w:p/>"+
			"<w:p>"+run("10")+scriptRun("super", "-")+scriptRun("super", "6")+run(" H")+scriptRun("sub", "2")+run("O 1")+scriptRun("super", "st")+run(" m")+
			`<w:r><w:rPr><w:rStyle w:val="Up"/></w:rPr><w:t>n+1</w:t></w:r>`+run(" 5")+`<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>`+run("g")+"</w:p>"+
			"<w:p>"+field("begin")+"<w:r><w:instrText>IF</w:instrText></w:r>"+field("begin")+field("separate")+run("inner")+field("end")+field("separate")+run("Shown")+field("end")+
			"<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r><w:ruby><w:rt>"+run("うみ")+"</w:rt><w:rubyBase>"+run("海")+"</w:rubyBase></w:ruby></w:p>"+
			"<mc:AlternateContent><mc:Choice>"+paragraph("Box")+"</mc:Choice><mc:Fallback>"+paragraph("Box")+"</mc:Fallback></mc:AlternateContent>"+
			"<w:tbl><w:tr><w:tc><w:p/></w:tc><w:tc><w:tcPr><w:gridSpan w:val='2'/></w:tcPr>"+paragraph("a")+paragraph("b")+"</w:tc><w:tc>"+paragraph("c")+"</w:tc></w:tr></w:tbl>"+
			"<w:p><m:oMath>"+run("2")+"<m:f><m:num>"+run("a+b")+"</m:num><m:den>"+run("2c")+"</m:den></m:f>"+run("=")+
			"<m:sSup><m:e>"+run("x")+"</m:e><m:sup>"+run("2")+"</m:sup></m:sSup><m:d><m:dPr><m:begChr m:val='['/></m:dPr><m:e><m:rad><m:deg/><m:e>"+run("y")+"</m:e></m:rad></m:e></m:d></m:oMath></w:p>"+
			`<dgm:relIds r:dm="r4"/><w:altChunk r:id="r5"/>`),
)

var slides = ooxml("openxmlformats-officedocument.presentationml.slideshow", "ppt/presentation.xml",
	"ppt/presentation.xml", `<p:presentation><p:sldIdLst><p:sldId id="9" r:id="r1"/><p:sldId id="8" r:id="r0"/></p:sldIdLst></p:presentation>`,
	"ppt/_rels/presentation.xml.rels", rels("slide slides/slide1.xml", "slide slides/slide2.xml"),
	"ppt/slides/slide1.xml", `<p:sld><a:p><a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r></a:p></p:sld>`,
	"ppt/slides/slide2.xml", "<p:sld>"+paragraph("First")+`<c:chart r:id="r1"/></p:sld>`,
	"ppt/slides/_rels/slide2.xml.rels", rels("notesSlide ../n.xml", "chart ../c.xml"),
	"ppt/n.xml", "<p:notes>"+paragraph("Speak up")+`<a:p><a:fld type="slidenum"><a:t>1</a:t></a:fld></a:p></p:notes>`,
	"ppt/c.xml", "<c:chartSpace><c:title><c:rich>"+paragraph("Catch")+"</c:rich></c:title>"+strings.Repeat(`<c:ser><c:tx><c:v>Cod</c:v></c:tx>`+
		`<c:cat><c:pt idx="0"><c:v>May</c:v></c:pt><c:pt idx="1"><c:v>June</c:v></c:pt></c:cat>`+
		`<c:val><c:numCache><c:formatCode>0%</c:formatCode><c:pt idx="1"><c:v>0.07</c:v></c:pt></c:numCache></c:val></c:ser>`, 2)+"</c:chartSpace>",
)

func worksheet(cells string) string {
	return "<worksheet><sheetData><row>" + cells + "</row></sheetData></worksheet>"
}

var ledger = ooxml("openxmlformats-officedocument.spreadsheetml.template", "xl/workbook.xml",
	"xl/workbook.xml", `<workbook><workbookPr date1904="1"/><sheets><sheet name="Costs" r:id="r1"/><sheet name="Rest" r:id="r0"/></sheets></workbook>`,
	"xl/_rels/workbook.xml.rels", rels("worksheet a.xml", "worksheet b.xml", "styles s.xml", "sharedStrings t.xml"),
	"xl/s.xml", `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.0%"/></numFmts><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
	"xl/t.xml", "<sst><si><t>海</t><rPh><t>うみ</t></rPh></si><si/><si><r><t>a_x000D_\nm</t></r><r><rPr><vertAlign val='superscript'/></rPr><t>2</t></r></si></sst>",
	"xl/a.xml", worksheet(`<c t="inlineStr"><is><t>in</t></is></c><c t="e"><v>#N/A</v></c><c t="d"><v>2024-03-09T00:00:00Z</v></c><c><v>12345</v></c>`),
	"xl/b.xml", worksheet(`<c t="s"><v>0</v></c><c r="C1" t="s"><v>2</v></c><c s="1"><v>1</v></c><c s="2"><v>0.1234</v></c><c t="b"><v>1</v></c><c><f>A1</f><v>0.30000000000000004</v></c><c r="XFD1"/>`),
)

func odfContent(xml string) string {
	return `<o:document-content><o:automatic-styles><s:style s:name="T1" s:family="text"><s:text-properties s:text-position="super 58%"/></s:style></o:automatic-styles>` +
		"<o:body><o:any>" + xml + "</o:any></o:body></o:document-content>"
}

func odf(kind, xml string) parts {
	return parts{
		"mimetype", "application/vnd.oasis.opendocument." + kind,
		"meta.xml", `<m><m:meta><dc:title>Tide tables</dc:title><dc:creator>Editor</dc:creator><m:initial-creator>Ida Marsh</m:initial-creator>` +
			`<m:creation-date>2024-03-09T10:00:00</m:creation-date><m:document-statistic m:page-count="3"/></m:meta></m>`,
		"styles.xml", "<s><o:master-styles><s:master-page><s:footer><t:p>Foot</t:p></s:footer></s:master-page></o:master-styles></s>",
		"Object 1/content.xml", `<?xml version="1.0"?><math><semantics><msup><mi>x</mi><mn>2</mn></msup><annotation encoding="StarMath 5.0">x sup 2</annotation></semantics></math>`,
		"content.xml", odfContent(xml),
	}
}

var letter = odf("text-template", `<t:tracked-changes><t:p>gone</t:p></t:tracked-changes><t:h>A
  b<t:s t:c="2"/>c<t:tab/>10<t:span t:style-name="T1">6</t:span><t:note><t:note-citation>1</t:note-citation><t:note-body><t:p>Note</t:p></t:note-body></t:note> on</t:h>`+
	`<t:p>So <d:frame><d:object x:href="./Object 1"/><svg:desc>formula</svg:desc></d:frame>.<o:annotation><t:p>hm</t:p></o:annotation></t:p>`)

var table = odf("spreadsheet", `<t:table t:name="Costs"><t:table-row t:number-rows-repeated="2"><t:table-cell/><t:table-cell t:number-columns-repeated="2"><t:p>a</t:p></t:table-cell>`+
	`<t:table-cell o:date-value="2024-03-09"><t:p>3/9/24</t:p></t:table-cell><t:table-cell o:value="1.5"/><t:table-cell t:number-columns-repeated="99999999999"/></t:table-row>`+
	`<t:table-row t:number-rows-repeated="99999999999"><t:table-cell t:number-columns-repeated="99999999999"/></t:table-row></t:table>`)

var talk = odf("presentation", `<d:page d:name="page1"><d:frame><t:p>One</t:p></d:frame><p:notes><t:p>Speak up</t:p></p:notes></d:page><d:page><t:p>Two</t:p></d:page>`)

func encryption(name string) string {
	return `<encryption><EncryptedData><CipherData><CipherReference URI="` + name + `"/></CipherData></EncryptedData></encryption>`
}

var book = parts{
	"mimetype", "application/epub+zip",
	containerPart, `<container><rootfiles><rootfile full-path="b/p.opf"/></rootfiles></container>`,
	encryptionPart, encryption("b/font.otf"),
	"b/p.opf", `<package><metadata><dc:title>Tide tables</dc:title><dc:creator>Ida Marsh</dc:creator><dc:creator>Bo Reed</dc:creator><dc:date>2024-03-09</dc:date></metadata>` +
		`<manifest><item id="a" href="a%20a.xhtml"/><item id="b" href="b.xhtml"/></manifest><spine><itemref idref="b"/><itemref idref="a"/></spine></package>`,
	"b/a a.xhtml", "<html><body><p>10<sup>6</sup></p></body></html>",
	"b/b.xhtml", `<html><head><title/><script src="x"/></head><body><p>One<br/>Two&nbsp;</p></body></html>`,
}
