package table

const (
	// A dictionary is judged once it has trialBytes, and never grows beyond dictionaryBytes.
	trialBytes      = 16 << 10
	dictionaryBytes = 1 << 20
	// It pays if each of its values is used this many times, on average.
	leastUses = 4
	// entryBytes stands for the memory of a value apart from its text.
	entryBytes = 32
)

// dictionary numbers the distinct values of a column chunk.
type dictionary struct {
	values  []string
	indexes map[string]uint32
	size    int
	// latest is tried before the map, since the rows of one page repeat its URL and location.
	latest uint32
}

func (d *dictionary) reset() { *d = dictionary{indexes: map[string]uint32{}} }

func (d *dictionary) find(value []byte) (index uint32, isKnown bool) {
	if int(d.latest) < len(d.values) && d.values[d.latest] == string(value) {
		return d.latest, true
	}
	index, isKnown = d.indexes[string(value)]
	d.latest = index
	return index, isKnown
}

func (d *dictionary) add(value []byte) uint32 {
	text := string(value)
	d.latest = uint32(len(d.values))
	d.values = append(d.values, text)
	d.indexes[text] = d.latest
	d.size += entryBytes + len(text)
	return d.latest
}

// hasRoomFor takes the number of the chunk's cells so far.
func (d *dictionary) hasRoomFor(value []byte, cells int64) bool {
	size := d.size + entryBytes + len(value)
	return size <= trialBytes || size <= dictionaryBytes && d.pays(cells-1)
}

func (d *dictionary) pays(cells int64) bool {
	return cells > 0 && int64(len(d.values))*leastUses <= cells
}
