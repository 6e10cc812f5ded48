#!/bin/sh
# An EMR step, which runs on the primary node and spreads the job through Spark.
set -eu
bucket=my-bucket
export AWS_REGION=us-east-1

program=$(mktemp)
aws s3 cp "s3://$bucket/bin/warcmill" "$program"
chmod +x "$program"

# A worker lives outside the JVM, so nearly all of an executor's memory is overhead.
code=0
"$program" run anchors --crawl CC-MAIN-2025-05 --data-url s3://commoncrawl -o "s3://$bucket/runs/anchors" \
	--engine spark --master yarn --workers 4 --spot --env "AWS_REGION=$AWS_REGION" \
	--spark-conf spark.executor.cores=4 --spark-conf spark.executor.memory=1g \
	--spark-conf spark.executor.memoryOverhead=3g || code=$?

# To EMR any other code than 0 is a failure, but 3 has written _SUCCESS.
[ "$code" -eq 3 ] || exit "$code"
