package maintext

// An Image is one that Markdown may show.
type Image struct {
	// TagEnd is where its <img> ends in the page.
	TagEnd    int
	Href, Alt []byte
}

// addPicture notes the place of the scanner's <img>, if that is among the images.
func (p *parser) addPicture() {
	for len(p.images) > 0 && p.images[0].TagEnd < p.scan.End() {
		p.images = p.images[1:]
	}
	if len(p.images) == 0 || p.images[0].TagEnd != p.scan.End() || p.top().style&(unread|hidden) != 0 {
		return
	}
	p.homeless = append(p.homeless, int32(len(p.pictures)))
	before := int32(len(p.blocks)) + count(p.pending.length > 0)
	p.pictures = append(p.pictures, picture{image: &p.images[0], before: before})
}

// housePictures makes a node the holder of the pictures in it that have none.
func (p *parser) housePictures(number int32) {
	// A picture is not to depend on its caption being kept.
	n := &p.nodes[number]
	if n.end-n.first <= 2 && (n.hints.has(inFigure) || n.hints.has(inCaption)) {
		return
	}
	for len(p.homeless) > 0 {
		last := &p.pictures[p.homeless[len(p.homeless)-1]]
		if last.image.TagEnd < int(n.tagEnd) {
			return
		}
		last.holder = number
		p.homeless = p.homeless[:len(p.homeless)-1]
	}
}
