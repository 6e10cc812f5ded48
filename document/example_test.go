package document_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/warcmill/warcmill/document"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

func ExampleReader_Read() {
	data := fixture.DOCX("Mill report", "Ada Quern", "The wheel turns again.")

	var r document.Reader
	defer r.Close()
	d, err := r.Read(context.Background(), data)
	fmt.Println(d.Format, d.Title, d.Text, err)
	// Output: docx Mill report The wheel turns again. <nil>
}

// A job that gives the title and length of each document.
func ExampleReader_ReadPage() {
	type row struct {
		URL, Title string
		Pages      int
	}
	readers := mapreduce.PerWorker(func() (*document.Reader, error) { return new(document.Reader), nil }, (*document.Reader).Close)
	_ = mapreduce.Extract(mapreduce.Spec{Name: "lengths"}, mapreduce.Pages(page.Body), func(t *mapreduce.Task, p *page.Page, emit func(row)) error {
		r, err := readers(t)
		if err != nil {
			return err
		}
		d, err := r.ReadPage(t.Context(), p)
		if errors.Is(err, document.ErrUnknownFormat) {
			t.Skip("no-document")
			return nil
		}
		emit(row{p.URL(), d.Title, d.Pages})
		return err
	})
}
