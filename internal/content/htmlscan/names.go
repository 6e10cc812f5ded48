package htmlscan

// The elements of HTML, and those of SVG and MathML that affect tokenization.
const (
	Unknown Tag = iota
	A
	Abbr
	Address
	AnnotationXML
	Applet
	Area
	Article
	Aside
	Audio
	B
	Base
	Basefont
	Bdi
	Bdo
	Big
	Blockquote
	Body
	Br
	Button
	Canvas
	Caption
	Center
	Cite
	Code
	Col
	Colgroup
	Data
	Datalist
	Dd
	Del
	Desc
	Details
	Dfn
	Dialog
	Dir
	Div
	Dl
	Dt
	Em
	Embed
	Fieldset
	Figcaption
	Figure
	Font
	Footer
	ForeignObject
	Form
	Frame
	Frameset
	H1
	H2
	H3
	H4
	H5
	H6
	Head
	Header
	Hgroup
	Hr
	HTML
	I
	Iframe
	Image
	Img
	Input
	Ins
	Kbd
	Label
	Legend
	Li
	Link
	Listing
	Main
	Map
	Mark
	Marquee
	Math
	Menu
	Menuitem
	Meta
	Meter
	Mi
	Mn
	Mo
	Ms
	Mtext
	Nav
	Nobr
	Noembed
	Noframes
	Noscript
	Object
	Ol
	Optgroup
	Option
	Output
	P
	Param
	Picture
	Plaintext
	Pre
	Progress
	Q
	Rp
	Rt
	Ruby
	S
	Samp
	Script
	Search
	Section
	Select
	Slot
	Small
	Source
	Span
	Strike
	Strong
	Style
	Sub
	Summary
	Sup
	SVG
	Table
	Tbody
	Td
	Template
	Textarea
	Tfoot
	Th
	Thead
	Time
	Title
	Tr
	Track
	Tt
	U
	Ul
	Var
	Video
	Wbr
	Xmp
)

var tagNames = [256]string{
	A: "a", Abbr: "abbr", Address: "address", AnnotationXML: "annotation-xml", Applet: "applet",
	Area: "area", Article: "article", Aside: "aside", Audio: "audio", B: "b",
	Base: "base", Basefont: "basefont", Bdi: "bdi", Bdo: "bdo", Big: "big",
	Blockquote: "blockquote", Body: "body", Br: "br", Button: "button", Canvas: "canvas",
	Caption: "caption", Center: "center", Cite: "cite", Code: "code", Col: "col",
	Colgroup: "colgroup", Data: "data", Datalist: "datalist", Dd: "dd", Del: "del",
	Desc: "desc", Details: "details", Dfn: "dfn", Dialog: "dialog", Dir: "dir",
	Div: "div", Dl: "dl", Dt: "dt", Em: "em", Embed: "embed",
	Fieldset: "fieldset", Figcaption: "figcaption", Figure: "figure", Font: "font", Footer: "footer",
	ForeignObject: "foreignobject", Form: "form", Frame: "frame", Frameset: "frameset", H1: "h1",
	H2: "h2", H3: "h3", H4: "h4", H5: "h5", H6: "h6",
	Head: "head", Header: "header", Hgroup: "hgroup", Hr: "hr", HTML: "html",
	I: "i", Iframe: "iframe", Image: "image", Img: "img", Input: "input",
	Ins: "ins", Kbd: "kbd", Label: "label", Legend: "legend", Li: "li",
	Link: "link", Listing: "listing", Main: "main", Map: "map", Mark: "mark",
	Marquee: "marquee", Math: "math", Menu: "menu", Menuitem: "menuitem", Meta: "meta",
	Meter: "meter", Mi: "mi", Mn: "mn", Mo: "mo", Ms: "ms",
	Mtext: "mtext", Nav: "nav", Nobr: "nobr", Noembed: "noembed", Noframes: "noframes",
	Noscript: "noscript", Object: "object", Ol: "ol", Optgroup: "optgroup", Option: "option",
	Output: "output", P: "p", Param: "param", Picture: "picture", Plaintext: "plaintext",
	Pre: "pre", Progress: "progress", Q: "q", Rp: "rp", Rt: "rt",
	Ruby: "ruby", S: "s", Samp: "samp", Script: "script", Search: "search",
	Section: "section", Select: "select", Slot: "slot", Small: "small", Source: "source",
	Span: "span", Strike: "strike", Strong: "strong", Style: "style", Sub: "sub",
	Summary: "summary", Sup: "sup", SVG: "svg", Table: "table", Tbody: "tbody",
	Td: "td", Template: "template", Textarea: "textarea", Tfoot: "tfoot", Th: "th",
	Thead: "thead", Time: "time", Title: "title", Tr: "tr", Track: "track",
	Tt: "tt", U: "u", Ul: "ul", Var: "var", Video: "video",
	Wbr: "wbr", Xmp: "xmp",
}
