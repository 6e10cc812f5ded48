package engine

import (
	"math"

	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/safetext"
	"github.com/warcmill/warcmill/internal/table"
)

// These keep a commit small, whatever the rows hold.
const (
	leaderCells = 3
	leaderRunes = 120
)

// leaderWriter notes the largest of the rows that pass through it.
type leaderWriter struct {
	table.Writer
	columns []table.Column
	rank    int
	shown   []int
	leaders *rundir.Leaders
}

// noteLeaders returns w itself if the rows have no number to rank them by.
func noteLeaders(w table.Writer, p *Pipeline, leaders *rundir.Leaders) table.Writer {
	rank, ranked := p.rankColumn()
	if !ranked {
		return w
	}
	l := &leaderWriter{Writer: w, columns: p.Layout.Columns, rank: rank, leaders: leaders}
	leaders.By = p.RankBy
	for i, c := range l.columns {
		if i != rank && len(l.shown) < leaderCells {
			l.shown, leaders.Columns = append(l.shown, i), append(leaders.Columns, c.Name)
		}
	}
	return l
}

func (l *leaderWriter) Write(row []table.Cell) error {
	cell := &row[l.rank]
	value := cell.Float
	if l.columns[l.rank].Type == table.Int {
		value = float64(cell.Int)
	}
	// JSON has no NaN and no infinity.
	if l.leaders.Wants(value) && !cell.Null && !math.IsNaN(value) && !math.IsInf(value, 0) {
		leader := rundir.Leader{Value: value}
		for _, i := range l.shown {
			text := table.AppendShown(nil, l.columns[i].Type, &row[i])
			leader.Cells = append(leader.Cells, safetext.Short(string(text), leaderRunes))
		}
		l.leaders.Offer(leader)
	}
	return l.Writer.Write(row)
}
