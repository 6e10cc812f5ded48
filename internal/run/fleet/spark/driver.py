"""Runs the steps of a warcmill plan on Spark, one Spark task for each shard.

The one argument is JSON in base64, which passes every cluster manager unchanged.
Lines with the given mark are for the user, or give the exit code of the workers.
"""

import base64
import collections
import functools
import json
import os
import re
import subprocess
import sys

from pyspark import SparkConf, SparkContext, SparkFiles, TaskContext

FAILED, REFUSED, INTERRUPTED = 1, 2, 75
# A worker retries its own requests for minutes, so a failure is seldom chance.
TRIES_AFTER_FAILURE = 3
MOST_CAUSES = 10


def run_shard(spec, args, tries, shard):
    """Returns the exit code and last words of a worker, or raises to be retried.

    rdd.pipe() would take a killed worker for a finished one. A last try returns,
    so that Spark lets the other shards finish.
    """
    program = SparkFiles.get(spec["program"])
    if not os.path.exists(program):
        program = spec["program"]  # YARN puts files in the working directory
    env = dict(os.environ, **dict(entry.split("=", 1) for entry in spec["env"] or []))
    worker = subprocess.Popen(
        [os.path.abspath(program).encode()] + [arg.encode() for arg in args] + ["--shard", shard],
        env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    last = ""
    for line in worker.stderr:
        last = line.decode(errors="replace").strip()
        print(ascii(last)[1:-1], file=sys.stderr, flush=True)
    code = worker.wait()
    if code < 0:
        code, last = INTERRUPTED, "killed by signal %d" % -code
    elif code not in (0, REFUSED, INTERRUPTED):
        code, tries = FAILED, min(tries, TRIES_AFTER_FAILURE)
    if code in (FAILED, INTERRUPTED) and TaskContext.get().attemptNumber() + 1 < tries:
        raise RuntimeError("shard %s: %s" % (shard, last))
    return code, last


def tries_of(context):
    local = re.fullmatch(r"local(?:\[[^,]*(?:,\s*(\d+))?\])?", context.master)
    if local:
        return int(local.group(1) or 1)
    return int(context.getConf().get("spark.task.maxFailures"))


def run_step(context, spec, step):
    cores = spec["cores"] or int(context.getConf().get("spark.task.cpus", "1"))
    at_once = 1 if step["whole"] else cores
    count = min(spec["shards"] or -(-step["tasks"] // at_once), step["tasks"])
    args = step["args"] + ["--workers", str(cores)]
    context.setJobDescription(step["name"])
    shards = context.parallelize(["%d/%d" % (i, count) for i in range(count)], count)
    ends = shards.map(functools.partial(run_shard, spec, args, tries_of(context))).collect()
    causes = collections.Counter(last.replace("warcmill: ", "", 1) for code, last in ends if code)
    for cause, n in causes.most_common(MOST_CAUSES):
        say(spec, "%s, %d of %d shards: %s" % (step["name"], n, count, cause))
    codes = {code for code, _ in ends}
    return next((code for code in (REFUSED, FAILED, INTERRUPTED) if code in codes), 0)


def say(spec, text):
    sys.stdout.buffer.write(("\n%s%s\n" % (spec["mark"], text)).encode())
    sys.stdout.buffer.flush()


def main():
    spec = json.loads(base64.b64decode(sys.argv[1]))
    conf = SparkConf().setIfMissing("spark.task.maxFailures", "10")
    with SparkContext(conf=conf) as context:
        for step in spec["steps"]:
            code = run_step(context, spec, step)
            if code:
                say(spec, "exit %d" % code)
                return code
    return 0


if __name__ == "__main__":
    sys.exit(main())
