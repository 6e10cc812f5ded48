package office

import (
	"fmt"

	"github.com/warcmill/warcmill/warc"
)

const (
	maxEntries = 1 << 16
	// maxPart bounds a part together with those that it is embedded in.
	maxPart = 64 << 20
	// maxInflated bounds all readings of parts, so it also stops entries that overlap
	// and parts that are referred to many times. A reading costs at least minReading.
	maxInflated, minReading = 256 << 20, 4 << 10
	// Converting a part to UTF-8, or reading it as HTML, takes several times its size.
	maxConverted, maxChapter, maxHTML = 16 << 20, 8 << 20, 32 << 20
	maxText                           = 16 << 20
	maxTag                            = 4 << 20
	maxEquation                       = 16 << 10
	maxDepth, maxPartDepth            = 256, 8
	maxElements                       = 1 << 23
	maxSharedStrings                  = 1 << 21
	// maxKept bounds relationships, styles, names and properties, each of which costs
	// keptOverhead beside its bytes.
	maxKept, keptOverhead = 32 << 20, 64
	// maxGap is the most tabs that a run of empty cells becomes.
	maxGap = 256
	// maxIdle is the most memory for parts that a Reader keeps between files.
	maxIdle = 4 << 20
)

var (
	errManyEntries  = fmt.Errorf("the zip file %w of %d entries", warc.ErrTooLarge, maxEntries)
	errLargePart    = fmt.Errorf("its inflated size %w of %d MiB", warc.ErrTooLarge, maxPart>>20)
	errLargeFile    = fmt.Errorf("the inflated size of all parts read %w of %d MiB", warc.ErrTooLarge, maxInflated>>20)
	errLargeNonUTF8 = fmt.Errorf("XML that is not UTF-8 %w of %d MiB", warc.ErrTooLarge, maxConverted>>20)
	errLargeChapter = fmt.Errorf("its HTML %w of %d MiB", warc.ErrTooLarge, maxChapter>>20)
	errMuchHTML     = fmt.Errorf("the HTML of all parts %w of %d MiB", warc.ErrTooLarge, maxHTML>>20)
	errLongText     = fmt.Errorf("the document's text %w of %d MiB", warc.ErrTooLarge, maxText>>20)
	errLongTag      = fmt.Errorf("an XML tag %w of %d MiB", warc.ErrTooLarge, maxTag>>20)
	errDeepXML      = fmt.Errorf("the XML %w of %d nested elements", warc.ErrTooLarge, maxDepth)
	errLongEquation = fmt.Errorf("an equation %w of %d KiB", warc.ErrTooLarge, maxEquation>>10)
	errManyElements = fmt.Errorf("the XML of all parts %w of %d elements", warc.ErrTooLarge, maxElements)
	errEntities     = fmt.Errorf("the XML %w of 0 declared entities", warc.ErrTooLarge)
	errDeepParts    = fmt.Errorf("the document %w of %d nested parts", warc.ErrTooLarge, maxPartDepth)
	errManyStrings  = fmt.Errorf("the workbook %w of %d shared strings", warc.ErrTooLarge, maxSharedStrings)
	errManyNames    = fmt.Errorf("the document %w of %d MiB for relationships, styles and properties", warc.ErrTooLarge, maxKept>>20)
)
