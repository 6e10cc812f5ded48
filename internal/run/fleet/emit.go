package fleet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/store"
)

// The schedulers that definitions are made for.
const (
	Batch      = "batch"
	Kubernetes = "kubernetes"
	Slurm      = "slurm"
)

// arrayLimits are the largest arrays. Slurm's is its default MaxArraySize.
var arrayLimits = map[string]int{Batch: 10_000, Kubernetes: 100_000, Slurm: 1001}

// Target says where a Fleet is to run.
type Target struct {
	Scheduler string
	// Image is for containers. Program is the path of the binary under Slurm.
	Image, Program string
	// Queue is Batch's job queue, a Kubernetes namespace or a Slurm partition.
	Queue string
	// Role is Batch's job role or a Kubernetes service account.
	Role string
	// Memory and Disk are in bytes, for each shard. Batch cannot reserve disk.
	Memory, Disk int64
	// Time, if not zero, is how long a shard may take.
	Time time.Duration
	// Grace is how long a worker may go on after SIGTERM.
	Grace time.Duration
	// Bare asks for JSON alone, without the script that submits it.
	Bare bool
}

// InContainers says that workers see nothing of the planner's disk.
func (t *Target) InContainers() bool { return t.Scheduler != Slurm }

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*=`)
	tagForm      = regexp.MustCompile(`^[A-Za-z0-9]([-.\w]{0,61}[A-Za-z0-9])?=[A-Za-z0-9]([-.\w]{0,61}[A-Za-z0-9])?$`)
	dnsLabel     = regexp.MustCompile(`^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$`)
)

// Prepare makes Dirs absolute, hands this process's S3 settings on, and finds what
// no scheduler could be told. It does not need the Plans.
func (f *Fleet) Prepare() error {
	for _, setting := range store.S3Settings() {
		name, _, _ := strings.Cut(setting, "=")
		if !slices.ContainsFunc(f.variables(), func(v variable) bool { return v.Name == name }) {
			f.Env = append(f.Env, setting)
		}
	}
	for i, dir := range f.Dirs {
		if store.IsLocal(dir) && strings.HasSuffix(dir, "/") {
			f.Dirs[i] = store.Abs(dir) + "/" // The slash keeps a name like a format's a directory.
		} else if dir != "" {
			f.Dirs[i] = store.Abs(dir)
		}
	}
	if f.Shards < 0 || f.Shards > MaxShards {
		return account.Errorf("{shards} must be from 1 to %d", MaxShards)
	}
	for _, entry := range f.Env {
		if !variableName.MatchString(entry) {
			return account.Errorf("{env} takes NAME=VALUE")
		}
	}
	return checkText(slices.Concat(f.Dirs, f.Flags, f.Env)...)
}

func checkText(values ...string) error {
	for _, value := range values {
		if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
			return fmt.Errorf("%q cannot be passed to a scheduler: it has a control character, or is not UTF-8", value)
		}
	}
	return nil
}

// Prepare sizes the shards for sorting in so much memory, or the default for 0. It
// finds what would keep them from reading inputs.
func (t *Target) Prepare(f *Fleet, memory int64, drain Drain, inputs []string) (err error) {
	const defaultCores = 4
	f.Cores = cmp.Or(f.Cores, defaultCores)
	// Sorting only aims at its size, while a scheduler's limit is enforced.
	t.Memory = 2 * cmp.Or(memory, engine.DefaultMemory(f.Cores))
	t.Grace = drain.graceOr(graceAfterSignal)
	t.Program, err = os.Executable()
	if err != nil {
		return err
	}
	if err := t.Check(f); err != nil || !t.InContainers() {
		return err
	}
	names := slices.Concat(f.Dirs, inputs)
	if at := slices.IndexFunc(names, store.IsLocal); at >= 0 {
		return account.Errorf("containers cannot reach the local path %q; with {emit} %s, {output} is in S3 and inputs are URLs", names[at], t.Scheduler)
	}
	return nil
}

// Check finds what keeps f from running on t. It does not need the Plans.
func (t *Target) Check(f *Fleet) error {
	limit, known := arrayLimits[t.Scheduler]
	switch {
	case !known:
		return account.Errorf("{emit} takes batch, kubernetes or slurm, not %q", t.Scheduler)
	case f.Shards > limit:
		return account.Errorf("{shards} is %d, and an array of %s holds at most %d", f.Shards, t.Scheduler, limit)
	case t.InContainers() && t.Image == "":
		return account.Errorf("{emit} %s needs {image}, a container image whose entry point is this program", t.Scheduler)
	case t.Scheduler == Batch && t.Queue == "":
		return account.Errorf("{emit} batch needs {queue}, the name of a job queue")
	case t.Scheduler == Batch && strings.Contains(strings.Join(slices.Concat(f.Dirs, f.Flags), " "), "Ref::"):
		return errors.New(`to Batch, "Ref::" in a command is a placeholder; choose a name without it`)
	case t.Scheduler == Kubernetes && !dnsLabel.MatchString(t.Queue):
		return account.Errorf("{queue} %q is not the name of a namespace", t.Queue)
	case t.Scheduler == Batch && t.Disk != 0:
		return account.Errorf("{disk} is only for kubernetes and slurm; on Batch, the launch template of the instances sets it")
	case t.Time != 0 && t.Time < time.Minute:
		return account.Errorf("{shard-time} must be at least a minute")
	case t.Scheduler == Slurm && (t.Image != "" || t.Role != "" || t.Bare):
		return account.Errorf("{image}, {role} and {bare} are not for slurm")
	}
	for _, tag := range f.Tags {
		if !tagForm.MatchString(tag) {
			return account.Errorf("{tag} takes KEY=VALUE, each of up to 63 letters, digits and inner . - _, as every scheduler does")
		}
	}
	return checkText(t.Image, t.Program, t.Queue, t.Role)
}

// Emit returns a shell script that submits every step of f, in order.
func (t *Target) Emit(f *Fleet) (string, error) {
	switch t.Scheduler {
	case Batch:
		return t.batch(f)
	case Kubernetes:
		return t.kubernetes(f)
	}
	return t.slurm(f), nil
}

// seconds is the time limit of one among so many shards of a step. It only ends one that hangs.
func (t *Target) seconds(f *Fleet, step Step, shards int) int64 {
	const longest = 7 * 24 * time.Hour
	inARow := divideUp(step.Tasks, shards*f.tasksAtOnce(step))
	limit := min(float64(inARow)*step.taskTime.Seconds(), max(longest, step.taskTime).Seconds())
	return int64(math.Ceil(cmp.Or(t.Time.Seconds(), limit)))
}

// tags say whose jobs these are, and whose costs.
func (f *Fleet) tags() map[string]string {
	_, id := f.job()
	tags := map[string]string{"warcmill-run": id}
	for _, tag := range f.Tags {
		key, value, _ := strings.Cut(tag, "=")
		tags[key] = value
	}
	return tags
}

func mebibytes(size int64) int64 { return (size-1)>>20 + 1 }

// scriptHead holds none of the user's text: Name is made of safe characters.
func scriptHead(f *Fleet, about string) string {
	return fmt.Sprintf("#!/bin/sh\n# %s: %s\n# Running this again is safe, and does only what is left.\nset -eu\n", f.Name(), about)
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)

// Quote makes words safe as the arguments of a command in a POSIX shell.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// hereDocument gives text to a command unexpanded. No line of it can be the
// delimiter, since checkText keeps line breaks out of the user's values.
func hereDocument(command, text string) string {
	return command + " <<'END'\n" + text + "END\n"
}

func indented[T any](value T) (string, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	return string(text) + "\n", err
}
