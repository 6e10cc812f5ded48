package office

// A chart writes titles, and a row for the categories and for each series, from the
// values that the file has cached.
type chart struct {
	markup
	numbers numberWriter
	// categories holds the rows of categories written, which every series repeats.
	categories map[string]bool
}

func (d *document) readChart(name string) {
	c := chart{markup: markup{source: &source{d: d, name: name}, out: d.out}, categories: map[string]bool{}}
	d.out.endLine()
	d.readXML(name, func(s *scanner) {
		for s.nextInside(1) {
			switch string(s.name) {
			case "date1904":
				c.numbers.is1904 = !s.attributeIs("val", "0") && !s.attributeIs("val", "false")
			case "rich":
				c.readChildren(s)
			case "ser":
				c.readSeries(s)
			case "v":
				c.out.writeLines(s.content())
			}
		}
	})
}

func (c *chart) readSeries(s *scanner) {
	name := ""
	for level := s.depth(); s.nextChild(level); {
		switch string(s.name) {
		case "tx":
			for s.nextInside(level + 1) {
				if s.is("v") {
					name = string(s.content())
				}
			}
		case "cat", "xVal":
			c.out.writeOnce(c.categories, func() { c.readPoints(s) })
		case "val", "yVal":
			c.out.writeString(name)
			name = ""
			c.readPoints(s)
			c.out.endLine()
		}
	}
}

func (c *chart) readPoints(s *scanner) {
	var format numberFormat
	isNumeric := false
	previous := -1
	for level := s.depth(); s.nextInside(level); {
		switch string(s.name) {
		case "numCache", "numLit":
			isNumeric = true
		case "formatCode":
			format = parseNumberFormat(s.content())
		case "pt":
			index := s.count("idx", 0)
			c.out.addTabs(max(1, index-previous))
			previous = index
		case "v":
			value := s.content()
			if isNumeric {
				value = c.numbers.format(value, format)
			}
			if !s.hasEnded {
				c.out.write(value)
			}
		}
	}
}
