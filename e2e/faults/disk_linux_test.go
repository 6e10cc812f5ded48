package faults

import (
	"os"
	"testing"
)

func TestFullDisk(t *testing.T) {
	forEachCommand(t, fullDisk, func(t *testing.T, c command) {
		// There are enough pages for a write to fail in the middle of a file.
		w := newWorld(t, c, size{files: 2, pages: 40}, onDisk)
		if c.prints() {
			w.testFullStandardOutput()
		} else {
			w.testFullOutput()
		}
	})
}

func (w *world) testFullStandardOutput() {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	w.must(err)
	defer full.Close()
	process := w.Command(w.readingStep()...)
	process.Stdout = full
	wait := w.Start(process)
	out := wait()
	w.requireExit(out, 1)
	out.Says("no space left on device")
}

func (w *world) testFullOutput() {
	want := w.undisturbed()
	largest := 0
	for _, data := range want {
		largest = max(largest, len(data))
	}
	const block = 512
	process := w.Command(w.readingStep()...)
	w.LimitFileSize(process, largest/2/block)
	wait := w.Start(process)
	out := wait()
	w.requireExit(out, 1)
	out.Says("file too large")
	w.requireNothingPartial(out, want)
	w.requireRepeatFinishes(want)
}
