package maintext

// A hint is something that an element's name or attributes say of its content.
type hint uint8

const (
	// For these, an element counts for more the more of the page it holds.
	inMain hint = iota
	inArticle
	inContent
	inPost
	inProse
	inProduct
	inForum
	inMessage
	inIngredients
	// For these it counts for less: "has-sidebar" on a wrapper marks no sidebar.
	inNav
	inFooter
	inAside
	inHeader
	inForm
	inHidden
	inNoscript
	inFigure
	inTable
	inList
	inQuote
	inMenu
	inBottom
	inTop
	inSide
	inRelated
	inComments
	inCommentList
	inReviews
	inSocial
	inPromo
	inSignup
	inPopup
	inNotice
	inConsent
	inByline
	inAuthor
	inContents
	inControl
	inFilter
	inCard
	inSlider
	inCaption
	inQuestions
	inPanel
	inLead
	inPrice
	inLegal
	inNotes
	hintCount
)

// These hints change how the parser reads an element.
const (
	// forScreenReaders also marks the name of an icon.
	forScreenReaders = hintCount + iota
	lineNumbers
	// These are superscripts and subscripts by their style.
	raised
	lowered
	holdsTeX
	// A typeset formula is drawn for the eye, and has a hidden source.
	formulaSource
	drawnFormula
	repeatedFormula

	parserHints hintSet = 1<<64 - 1<<hintCount
)

type hintSet uint64

func (s hintSet) has(x hint) bool { return s>>x&1 != 0 }

// hintDefinitions gives each hint's name, the elements that carry it, and the words
// of class, id, role and itemprop that do. Two words in a row match when joined.
//
//nolint:misspell // Some are in other languages.
var hintDefinitions = [...]struct{ name, tags, words string }{
	inMain:           {"main", "main", "main maincontent"},
	inArticle:        {"article", "article", ""},
	inContent:        {"content", "", "content contents body text"},
	inPost:           {"post", "", "post article entry story blog hentry single news"},
	inProse:          {"prose", "", "articlebody articlecontent articletext entrycontent postcontent postbody posttext storybody blogcontent prose richtext rte wysiwyg markdown texteditor parseroutput documentation docs"},
	inProduct:        {"product", "", "product products description desc details detail specs spec specification specifications features overview"},
	inForum:          {"forum", "", "message thread topic answer forum discussion postbit"},
	inMessage:        {"message", "", "postcontent postbody posttext postmessage messagecontent messagetext messagebody bbwrapper"},
	inIngredients:    {"ingredients", "", "ingredient ingredients zutaten ingredientes ingredienti"},
	inNav:            {"nav", "nav", "navigation menubar"},
	inFooter:         {"footer", "footer", "contentinfo"},
	inAside:          {"aside", "aside", "complementary"},
	inHeader:         {"header", "header", "masthead"},
	inForm:           {"form", "form fieldset label", "form"},
	inHidden:         {"hidden", "", "hidden hide invisible dnone"},
	inNoscript:       {"noscript", "noscript", ""},
	inFigure:         {"figure", "figure video audio", "image img photo gallery video player media"},
	inTable:          {"table", "table", "table"},
	inList:           {"list", "ul ol dl", ""},
	inQuote:          {"quote", "blockquote", "quote"},
	inMenu:           {"menu", "menu", "nav navbar navi menu menuitem submenu megamenu dropdown breadcrumb breadcrumbs crumbs pagination pager subnav topnav sidenav skip"},
	inBottom:         {"bottom", "", "footer foot colophon prefooter"},
	inTop:            {"top", "", "header topbar toolbar announcement"},
	inSide:           {"side", "", "sidebar aside rail sidebox widgetarea"},
	inRelated:        {"related", "", "related recommended recommendations recommendation similar popular trending recent latest upsell upsells crosssell suggested suggestions more next prev previous recirc outbrain taboola also recently"},
	inComments:       {"comments", "", "comment comments respond reply replies disqus kommentar kommentare commentaire commentaires comentario comentarios commenti komentarze"},
	inCommentList:    {"comment-list", "", "commentlist commentslist commentsarea commentssection commentsection commentscontainer commentswrapper disqusthread"},
	inReviews:        {"reviews", "", "review reviews rating ratings testimonial testimonials stars"},
	inSocial:         {"social", "", "share sharing social follow like likes reactions vote votes feedback"},
	inPromo:          {"promo", "", "ad ads advert advertisement advertising sponsor sponsored werbung anzeige publicidad promo promotion cta banner"},
	inSignup:         {"signup", "", "newsletter subscribe subscription signup login signin register optin account contact paywall"},
	inPopup:          {"popup", "dialog", "modal popup dialog alertdialog overlay drawer offcanvas tooltip popover lightbox flyout toast alert notification"},
	inNotice:         {"notice", "", "notice notices announcement announcements"},
	inConsent:        {"consent", "", "cookie cookies consent gdpr"},
	inByline:         {"byline", "time", "meta metadata byline date time timestamp published tags category categories stats"},
	inAuthor:         {"author", "address", "author authors bio profile user username avatar signature about"},
	inContents:       {"toc", "", "toc ofcontents ofcontent"},
	inControl:        {"control", "button", "button btn buttons actions action controls tools toggle tablist"},
	inFilter:         {"filter", "search", "filter filters facet facets sort search cart minicart basket wishlist shipping"},
	inCard:           {"card", "", "card cards teaser tile excerpt thumbnail thumb listing results loop"},
	inSlider:         {"slider", "", "carousel slider slide slides slideshow"},
	inCaption:        {"caption", "figcaption", "caption credit credits"},
	inQuestions:      {"questions", "details", "faq faqs accordion question"},
	inPanel:          {"panel", "", "tab tabs tabpanel tabcontent pane panel region accordion collapse collapsible toggle spoiler faq answer fulltext"},
	inLead:           {"lead", "", "hero intro lead summary subtitle standfirst dek abstract headline"},
	inPrice:          {"price", "", "price prices pricing"},
	inLegal:          {"legal", "small", "copyright legal privacy disclaimer disclosure terms footnote footnotes references"},
	inNotes:          {"notes", "", "docendnotes docfootnote"},
	forScreenReaders: {"", "", "sronly visuallyhidden screenreader materialicons materialsymbols"},
}

// wholeNames are the classes that highlighters, typesetters of formulas and the like write. They
// match whole and in this letter case, since their words are common.
var wholeNames = map[hint]string{
	lineNumbers: "gutter rouge-gutter lineno linenos linenodiv linenumber line-number line-numbers line_numbers line-numbers-wrapper " +
		"ln lnt lnr blob-num hljs-ln-numbers crayon-nums urvanov-syntax-highlighter-nums code-line-number",
	holdsTeX: "math latex tex math-container math-tex math-inline math-display arithmatex equation texrender latexcenter inlineformula " +
		"displayformula numberedequation ql-img-inline-formula ql-img-displayed-equation mwe-math-element js-inline-math js-display-math",
	formulaSource:    "katex-mathml mwe-math-mathml-a11y MJX_Assistive_MathML",
	drawnFormula:     "MathJax MathJax_Preview MathJax_Display MathJax_SVG MathJax_SVG_Display MathJax_CHTML",
	repeatedFormula:  "katex-html",
	forScreenReaders: "mw-editsection ltx_note",
	inCommentList:    "comments",
}
