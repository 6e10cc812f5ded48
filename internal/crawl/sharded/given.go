package sharded

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/store/disk"
)

// pairFile is an object that is not yet stored. It must be closed.
type pairFile struct {
	*shuffle.Writer
	spool *disk.Spool
}

func newPairFile(tmpDir string) *pairFile {
	const inMemory = 4 << 20
	spool := disk.NewSpool(tmpDir, inMemory)
	return &pairFile{shuffle.NewWriter(spool), spool}
}

// store needs a Flush first.
func (f *pairFile) store(ctx context.Context, d Dir, name string) (object, error) {
	return d.put(ctx, name, func(w io.Writer) error {
		_, err := io.Copy(w, f.spool.Reader())
		return err
	})
}

func (f *pairFile) close() { _ = f.spool.Close() } // Its contents are stored or unwanted.

// given holds what the user's files have said. Each part is named by its checksum, so that
// the same files make the same plan.
type given struct {
	seeds               *mailer
	list, weights       *pairFile
	seedSum, weightsSum hash.Hash
}

func readGiven(ctx context.Context, env *input.Env, r *Request, plan *Plan) (*given, error) {
	g := &given{
		seeds: newMailer(plan.Partitions, env.TmpDir), list: newPairFile(env.TmpDir), weights: newPairFile(env.TmpDir),
		seedSum: sha256.New(), weightsSum: sha256.New(),
	}
	err := r.Config.EachSeed(ctx, env, r.Seeds, func(seed crawl.Seed) error { return g.addSeed(seed, plan.Lookup != nil) })
	if err == nil && r.Config.HasSecrets() {
		err = account.Usagef("a plan holds no secret, so it takes no {cookies}, no {header} but the likes of Accept-Language, and no password " +
			"in a seed or in {proxy}; the workers' own proxy variables may have one")
	}
	if err == nil {
		err = errors.Join(g.addWeights(r.Config.Weights), g.list.Flush())
	}
	if err != nil {
		g.close()
		return nil, err
	}
	return g, nil
}

func (g *given) addSeed(seed crawl.Seed, isOfFill bool) error {
	m := frontier.Message{Kind: frontier.SeedMessage, Entry: frontier.Entry{URL: seed.URL, Details: frontier.Details{Bare: seed.Bare}}}
	_, _ = fmt.Fprintln(g.seedSum, seed.Given, seed.Bare) // A hash takes everything.
	if isOfFill {
		m.Kind = frontier.WantedMessage
		if err := g.list.Add([]byte(seed.Given), m.Append(nil)); err != nil {
			return err
		}
	}
	return g.seeds.add(weburl.Domain(weburl.Host(seed.URL)), &m)
}

func (g *given) addWeights(weights scope.Weights) error {
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		_, _ = fmt.Fprintln(g.weightsSum, name, weights[name]) // A hash takes everything.
		if err := g.weights.Add([]byte(name), binary.BigEndian.AppendUint64(nil, math.Float64bits(weights[name]))); err != nil {
			return err
		}
	}
	return g.weights.Flush()
}

func givenName(kind string, sum hash.Hash) string {
	return fmt.Sprintf("given/%s-%x", kind, sum.Sum(nil)[:16])
}

// describeIn gives seeds that are new an outbox without offsets, which store completes.
func (g *given) describeIn(plan *Plan) {
	name := givenName("seeds", g.seedSum)
	if !slices.ContainsFunc(plan.Seeds, func(box outbox) bool { return box.Name == name }) {
		plan.Seeds = append(plan.Seeds, outbox{Name: name})
	}
	if size := g.list.Size(); size > 0 {
		plan.List = object{Name: givenName("list", g.seedSum), Size: size}
	}
	if size := g.weights.Size(); size > 0 {
		plan.Weights = object{Name: givenName("weights", g.weightsSum), Size: size}
	}
}

func (g *given) store(ctx context.Context, d Dir, plan *Plan) (err error) {
	if last := &plan.Seeds[len(plan.Seeds)-1]; last.Offsets == nil {
		*last, err = g.seeds.post(ctx, d, last.Name)
	}
	if err == nil && plan.List.Size > 0 {
		_, err = g.list.store(ctx, d, plan.List.Name)
	}
	if err == nil && plan.Weights.Size > 0 {
		_, err = g.weights.store(ctx, d, plan.Weights.Name)
	}
	return err
}

func (g *given) close() {
	g.seeds.close()
	g.list.close()
	g.weights.close()
}

func (d Dir) readWeights(ctx context.Context, plan *Plan) (scope.Weights, error) {
	weights := scope.Weights{}
	err := d.eachPair(ctx, plan.Weights, func(name, weight []byte) error {
		weights[string(name)] = math.Float64frombits(binary.BigEndian.Uint64(weight))
		return nil
	})
	return weights, err
}

// List returns the URLs of a fill in the order given.
func (d Dir) List(ctx context.Context, plan *Plan) (list []crawl.Seed, err error) {
	err = d.eachPair(ctx, plan.List, func(spelling, stored []byte) error {
		m, err := frontier.ParseMessage(stored)
		list = append(list, crawl.Seed{Given: string(spelling), URL: m.URL, Bare: m.Bare})
		return err
	})
	return list, err
}
