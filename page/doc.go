// Package page gives one view of a captured web page, whether it comes from a
// WARC, a WAT or a WET file.
//
// A [Reader] turns the records of an archive into pages. A [Page] does no work
// until it is asked: a program that reads only headers decodes no body, and
// links and text are found without building a tree.
//
// Each [Kind] of file holds different parts of a page. Name the parts you use
// in [ReaderOptions], and unsuitable input is refused at its first page:
//
//	        Headers  Links  Title  Text  HTML  Body  Language
//	WARC    yes      yes    yes    yes   yes   yes   yes
//	WAT     yes      yes    yes                      yes
//	WET                            yes               yes
package page
