package fleet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// slurmWorker is the batch script of every phase. Its arguments are variables, "--"
// and the command. Slurm requeues a job whose node is lost, but not one that exits.
const slurmWorker = `#!/bin/sh
while [ "$1" != -- ]; do export "$1"; shift; done
shift
"$@" &
worker=$!
trap 'kill -TERM "$worker" 2>/dev/null; again=yes' TERM
again=yes
while [ "$again" ]; do
	again=
	wait "$worker"
	code=$?
done
if { [ "$code" -eq 75 ] || [ "$code" -gt 128 ]; } && [ "${SLURM_RESTART_COUNT:-0}" -lt 10 ]; then
	self=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
	# A job that is being cancelled is no longer RUNNING.
	[ "$(squeue --noheader --jobs "$self" --format %T)" = RUNNING ] && scontrol requeue "$self"
fi
exit "$code"
`

func (t *Target) slurm(f *Fleet) string {
	script := scriptHead(f, "submits the phases to Slurm, each to follow the one before.")
	script += "# Its arguments go to sbatch, as in --account=NAME or --time=60.\n"
	script += "\nworker=$(mktemp)\ntrap 'rm -f \"$worker\"' EXIT\n" + hereDocument(`cat >"$worker"`, slurmWorker)
	script += "\n# afterok would never fire after a requeue. Each phase checks the one before."
	var tags []string
	for key, value := range f.tags() {
		tags = append(tags, key+"="+value)
	}
	slices.Sort(tags)
	after := ""
	for _, step := range f.Steps() {
		size, args := f.array(step, arrayLimits[Slurm])
		name := f.Name() + "-" + step.Name
		options := []string{
			"--parsable", "--requeue", "--job-name=" + name, fmt.Sprint("--array=0-", size-1), "--output=" + name + "-%a.out", "--open-mode=append",
			"--cpus-per-task=" + strconv.Itoa(f.Cores), fmt.Sprint("--mem=", mebibytes(t.Memory), "M"),
			fmt.Sprint("--time=", divideUp(int(t.seconds(f, step, size)), 60)), "--comment=" + strings.Join(tags, ","),
		}
		// Slurm refuses any such request unless the nodes' TmpDisk is configured.
		if t.Disk != 0 {
			options = append(options, fmt.Sprint("--tmp=", mebibytes(t.Disk), "M"))
		}
		if t.Queue != "" {
			options = append(options, "--partition="+t.Queue)
		}
		script += fmt.Sprintf("\njob=$(sbatch %s%s \"$@\" \\\n\t\"$worker\" %s)\necho \"%s: $job\"\n",
			Quote(options...), after, Quote(slices.Concat(f.Env, []string{"--", t.Program}, args)...), name)
		after = ` --dependency="afterany:${job%%;*}"`
	}
	return script
}
