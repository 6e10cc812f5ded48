package page

import "github.com/warcmill/warcmill/internal/lend"

func init() {
	lend.HTML = func(p lend.Page) ([]byte, error) { return p.(*Page).lendHTML() }
	lend.Text = func(p lend.Page) ([]byte, error) { return p.(*Page).lendText() }
}
