package extract

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/imageref"
	"github.com/warcmill/warcmill/warc"
)

// An Image is an img element or one of SocialImages. Values are as in a Link.
type Image struct {
	// Element and Attr say where Href, which is trimmed, is from.
	Element, Attr string

	Href, Alt []byte
	Caption   []byte // with whitespace collapsed
	// Width and Height are in pixels, and 0 unless declared so.
	Width, Height int
	// IsPlaceholder says that Href is no real image, or a tracking pixel.
	IsPlaceholder bool

	// TagEnd is where its <img> ends in the page, or 0.
	TagEnd int

	figure int // as figures.innermost gives it
}

// CheckImages refuses a list that stopped growing at MaxLinks.
func CheckImages(images []Image) error {
	if len(images) > MaxLinks {
		return fmt.Errorf("the page %w of %d images", warc.ErrTooLarge, MaxLinks)
	}
	return nil
}

// The indexes of imgAttrs.
const (
	imgSrc = iota
	imgSrcset
	imgAlt
	imgWidth
	imgHeight
)

var (
	imgAttrs        = h.NewNames("src", "srcset", "alt", "width", "height")
	imageFinderTags = h.NewSet(h.Img, h.Source, h.Picture, h.Noscript, h.Figure, h.Meta, h.Base, h.Template)
)

// An imageFinder gathers the images of one page.
type imageFinder struct {
	images     []Image
	values     []byte
	candidates []imageref.Candidate
	base       baseFinder
	social     SocialImages
	figures    figures

	inPicture bool
	// fromSource is the best address of the open picture's first source that has one.
	fromSource imageref.Candidate
	// lazyEnd is where the last img ends if a script loads it, and else 0.
	lazyEnd int
	// inFallback says that a noscript has begun right there, and has had no img yet.
	inFallback bool
}

// Images returns an image for each img element that has any address, in order, and
// then the SocialImages. It also returns the href of the page's <base>, or nil.
func (e *Extractor) Images(html []byte) (base []byte, images []Image) {
	s, f := &e.scan, &e.images
	s.Reset(html)
	f.reset()
	for hint := -1; len(f.images) <= MaxLinks; {
		if hint < s.End() {
			hint = figureHints.Next(html, s.End())
		}
		if f.figures.isOpen() {
			if !s.Next() {
				break
			}
		} else if !s.SeekUpTo(imageFinderTags, hint) {
			break
		}
		f.figures.step(s, hint < s.End())
		f.step(s, html)
	}
	f.figures.finish()
	for i := range f.images {
		f.images[i].Caption = f.figures.caption(f.images[i].figure)
	}
	f.images = append(f.images, f.social.All()...)
	return f.base.href, f.images
}

func (f *imageFinder) reset() {
	*f = imageFinder{images: f.images[:0], values: f.values[:0], candidates: f.candidates, social: f.social, figures: f.figures}
	f.social.Reset()
	f.figures.reset()
}

func (f *imageFinder) step(s *h.Scanner, html []byte) {
	switch tag, isStart := s.Tag(), s.Kind() == h.StartTag; {
	case tag == h.Base, tag == h.Template:
		f.base.see(s, &f.values)
	case tag == h.Picture:
		f.inPicture, f.fromSource = isStart, imageref.Candidate{}
	case tag == h.Noscript:
		start := s.End() - len(s.Markup())
		f.inFallback = isStart && f.lazyEnd > 0 && len(bytes.TrimLeft(html[f.lazyEnd:start], asciiSpace)) == 0
		f.lazyEnd = 0
	case !isStart:
	case tag == h.Img:
		f.addImg(s)
	case tag == h.Meta:
		f.social.see(s, &f.values)
	case tag == h.Source && f.inPicture && f.fromSource.URL == nil:
		f.candidates = appendCandidates(f.candidates[:0], s, s.Attr("srcset"), &f.values)
		f.fromSource = imageref.Largest(f.candidates)
	}
}

func (f *imageFinder) addImg(s *h.Scanner) {
	attrs := s.Pick(imgAttrs)
	src := bytes.Trim(attrs.Value(imgSrc).Decode(&f.values), asciiSpace)
	image := Image{Element: "img", Attr: "src", Href: src, Alt: attrs.Value(imgAlt).Decode(&f.values), TagEnd: s.End(), figure: f.figures.innermost()}
	width, hasWidth := pixels(attrs.Value(imgWidth))
	height, hasHeight := pixels(attrs.Value(imgHeight))
	hasSrc := attrs.Value(imgSrc) != nil
	f.candidates = appendCandidates(f.candidates[:0], s, attrs.Value(imgSrcset), &f.values)
	if !hasSrc && len(f.candidates) == 0 && f.fromSource.URL == nil {
		return
	}
	f.chooseAddress(&image)
	isDot := hasWidth && hasHeight && width <= 1 && height <= 1
	if !isDot {
		image.Width, image.Height = width, height
	} else if !f.scales(image.Href) {
		image.IsPlaceholder = true
	}

	// A fallback may spell its address differently from the image that it repeats.
	isRepeat := f.inFallback && bytes.Equal(image.Alt, f.images[len(f.images)-1].Alt)
	f.inFallback, f.lazyEnd = false, 0
	if isRepeat {
		return
	}
	if image.Attr != "src" && !image.IsPlaceholder {
		f.lazyEnd = s.End()
	}
	f.images = append(f.images, image)
}

// scales reports whether the img in hand is an SVG or comes in several sizes, as no
// tracker does. WordPress and Next.js declare 1 or 0 pixels for those.
func (f *imageFinder) scales(address []byte) bool {
	hasSize := func(c imageref.Candidate) bool { return len(c.Descriptors) > 0 }
	return bytes.HasSuffix(address, []byte(".svg")) || slices.ContainsFunc(f.candidates, hasSize)
}

// chooseAddress replaces the image's src if the element or its picture has a better one.
func (f *imageFinder) chooseAddress(image *Image) {
	for _, candidate := range f.candidates {
		if candidate.ReplacesSrc() && !imageref.IsPlaceholder(candidate.URL) {
			image.Attr, image.Href = candidate.Attr, candidate.URL
			return
		}
	}
	if !imageref.IsPlaceholder(image.Href) {
		return
	}
	switch largest := imageref.Largest(f.candidates); {
	case largest.URL != nil:
		image.Attr, image.Href = largest.Attr, largest.URL
	case f.fromSource.URL != nil:
		image.Element, image.Attr, image.Href = "source", f.fromSource.Attr, f.fromSource.URL
		f.fromSource = imageref.Candidate{} // A picture shows one image.
	default:
		image.IsPlaceholder = true
	}
}

// pixels reads a width or height such as 640, 640.5 or 640px, and drops the fraction.
func pixels(value []byte) (n int, ok bool) {
	const digits = "0123456789"
	value = bytes.Trim(value, asciiSpace)
	unit := bytes.TrimLeft(value, digits)
	whole := value[:len(value)-len(unit)]
	if len(unit) > 0 && unit[0] == '.' {
		unit = bytes.TrimLeft(unit[1:], digits)
	}
	if len(whole) == 0 || len(unit) > 0 && !h.EqualFold(bytes.Trim(unit, " ;"), "px") {
		return 0, false
	}
	parsed, err := strconv.ParseInt(string(whole), 10, 32)
	if err != nil {
		return 0, false
	}
	return int(parsed), true
}
