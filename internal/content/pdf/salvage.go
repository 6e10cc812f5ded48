package pdf

import (
	"bytes"
	"compress/zlib"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// mostInflated bounds the object streams of one file together, and so the rebuilt file.
const mostInflated = 16 << 20

// isCut reports whether a file lacks its end. An updated or linearized file has several
// end markers, so what counts is whether objects follow the last.
func isCut(data []byte) bool {
	end := bytes.LastIndex(data, []byte("%%EOF"))
	if end < 0 {
		return !endsInOffset().Match(data[max(0, len(data)-64):])
	}
	tail := data[end+len("%%EOF"):]
	return firstObject().Match(tail) || bytes.HasPrefix(bytes.TrimLeft(tail, whiteSpace), []byte("xref")) ||
		bytes.Contains(tail, []byte("endobj")) || endsAtFirstPage().Match(data[max(0, end-32):end])
}

// Some programs leave out the end marker, and a linearized file's first table has none before it.
var (
	endsInOffset    = pattern(`startxref\s+[1-9]\d*\s+(?:%+E?O?F?\s*)?$`)
	endsAtFirstPage = pattern(`startxref\s+0\s+$`)
)

func isEncrypted(data []byte) bool {
	return object{value: data}.integer("Encrypt") > 0
}

// remains are the objects that are left of a file.
type remains struct {
	// order lists the objects by their first place in the file, and objects has their last versions.
	order   []int
	objects map[int]object
	// inflatable is what is left of mostInflated.
	inflatable int64
	last       int
}

// rebuild makes a whole file of the objects in a cut one. It also returns how many pages
// the file had, or 0 if that is lost.
func rebuild(ctx context.Context, data []byte) (file []byte, pageCount int) {
	r := &remains{objects: map[int]object{}, inflatable: mostInflated}
	for o := range objectsOf(data) {
		if o.is("ObjStm") {
			r.unpack(o)
		} else {
			r.add(o)
		}
	}
	var root, info int
	for _, number := range r.order {
		o := r.objects[number]
		if o.is("Pages") && !o.has("Parent") && o.has("Kids") {
			root = number
		}
		if (o.has("Producer") || o.has("Author")) && o.stream == nil && !o.has("Type") {
			info = number
		}
	}
	pages, isWhole := r.pagesUnder(root)
	if !isWhole {
		pages = r.allPages(ctx, pages)
	}
	return r.file(pages, info), r.objects[root].integer("Count")
}

func (r *remains) add(o object) {
	_, isKnown := r.objects[o.number]
	if !isKnown {
		r.order = append(r.order, o.number)
	}
	r.objects[o.number] = o
	r.last = max(r.last, o.number)
}

// create adds an object under a number that no reference to a lost object can have.
func (r *remains) create(value []byte) int {
	number := max(r.last, mostObjects) + 1
	r.add(object{number: number, value: value})
	return number
}

// unpack adds the objects of an object stream, which starts with their numbers and offsets.
func (r *remains) unpack(container object) {
	data := inflate(container, r.inflatable)
	r.inflatable -= int64(len(data))
	first := container.integer("First")
	if first > len(data) {
		return
	}
	var index []int
	for field := range bytes.FieldsSeq(data[:first]) {
		n, err := strconv.Atoi(string(field))
		if err != nil || n < 0 || len(index) == 2*mostObjects {
			return
		}
		index = append(index, n)
	}
	values := data[first:]
	for i := 0; i+1 < len(index); i += 2 {
		number, start, end := index[i], index[i+1], len(values)
		if i+3 < len(index) {
			end = index[i+3]
		}
		if start > end || end > len(values) || number == 0 || number > mostObjects {
			return
		}
		r.add(object{number: number, value: values[start:end]})
	}
}

// inflate returns as much of a stream's start as can be read.
func inflate(o object, limit int64) []byte {
	if !o.has("Filter") {
		return o.stream[:min(int64(len(o.stream)), limit)]
	}
	inflater, err := zlib.NewReader(bytes.NewReader(o.stream))
	if err != nil {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(inflater, limit))
	return data
}

// pagesUnder returns the pages that are left of a page tree, in order.
func (r *remains) pagesUnder(root int) (pages []int, isWhole bool) {
	isWhole = true
	seen := map[int]bool{}
	for stack := []int{root}; len(stack) > 0; {
		number := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		node, exists := r.objects[number]
		if !exists || seen[number] {
			isWhole = false
			continue
		}
		seen[number] = true
		if !node.has("Kids") {
			pages = append(pages, number)
			continue
		}
		kids := referredTo(node.entry("Kids"))
		slices.Reverse(kids)
		stack = append(stack, kids...)
	}
	return pages, isWhole
}

// allPages adds the pages that a broken tree does not reach, and makes a page for each
// stream of text whose page is lost. PDFium reads those in a standard font.
func (r *remains) allPages(ctx context.Context, inTree []int) []int {
	isUsed := map[int]bool{}
	for _, number := range r.order {
		for _, content := range referredTo(r.objects[number].entry("Contents")) {
			// The entry may refer to an array of streams.
			if !isUsed[content] && r.objects[content].stream == nil {
				for _, part := range referredTo(r.objects[content].value) {
					isUsed[part] = true
				}
			}
			isUsed[content] = true
		}
	}
	isInTree := map[int]bool{}
	for _, number := range inTree {
		isInTree[number] = true
	}
	var pages []int
	for _, number := range r.order {
		if ctx.Err() != nil {
			break
		}
		o := r.objects[number]
		switch {
		case isInTree[number]:
			// These take each other's places, to keep the tree's order.
			pages = append(pages, inTree[0])
			inTree = inTree[1:]
		case o.is("Page"):
			pages = append(pages, number)
		case !isUsed[number] && showsText(o):
			pages = append(pages, r.create(fmt.Appendf(nil, "<</Type/Page/Resources<<>>/Contents %d 0 R>>", number)))
		}
	}
	return pages
}

// showsText reports whether an object looks like a page's content stream with text in it.
func showsText(o object) bool {
	const reach = 256 << 10
	if o.stream == nil || o.has("Subtype") || o.has("Type") || o.has("Length1") {
		return false
	}
	content := inflate(o, reach)
	hasText := bytes.Contains(content, []byte("Tj")) || bytes.Contains(content, []byte("TJ"))
	return hasText && bytes.Contains(content, []byte("BT")) && bytes.Contains(content, []byte("Tf"))
}

// file writes the objects with a new page tree, catalog and table. A page keeps its old
// parent, from which it may inherit fonts.
func (r *remains) file(pages []int, info int) []byte {
	tree := fmt.Appendf(nil, "<</Type/Pages/Count %d/Kids[", len(pages))
	for _, page := range pages {
		tree = fmt.Appendf(tree, "%d 0 R ", page)
	}
	root := r.create(append(tree, "]>>"...))
	catalog := r.create(fmt.Appendf(nil, "<</Type/Catalog/Pages %d 0 R>>", root))

	file := []byte("%PDF-1.7\n")
	table := []byte("xref\n0 1\n0000000000 65535 f \n")
	for _, number := range r.order {
		o := r.objects[number]
		if o.is("XRef") || o.has("Linearized") {
			continue
		}
		table = fmt.Appendf(table, "%d 1\n%010d 00000 n \n", number, len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s", number, o.value)
		// Pictures are most of the bytes, and say nothing.
		if o.stream != nil && !bytes.HasPrefix(o.entry("Subtype"), []byte("/Image")) {
			file = append(file, "stream\n"...)
			file = append(file, o.stream...)
			file = append(file, "\nendstream"...)
		}
		file = append(file, "\nendobj\n"...)
	}
	return fmt.Appendf(file, "%strailer\n<</Size %d/Root %d 0 R/Info %d 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, r.last+1, catalog, info, len(file))
}
