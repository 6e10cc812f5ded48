#!/usr/bin/env bash
# Runs what "plan --emit" prints on a real Slurm and a real Kubernetes control
# plane. Needs Debian and root. Arguments go to the test, as in -test.run=Slurm.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/install

if ! command -v slurmctld >/dev/null || ! command -v ip >/dev/null; then
	apt-get update -qq
	apt-get install -y -qq --no-install-recommends slurmctld slurmd slurm-client munge iproute2
fi
from_conda etcd etcd etcd
from_conda kubectl kubectl kubernetes-client
from_conda kube-apiserver kube-apiserver kubernetes-server
from_conda kube-controller-manager kube-controller-manager kubernetes-server

tests=$(mktemp)
trap 'rm -f "$tests"' EXIT
go test -c -o "$tests" ./e2e/fleet

# Slurm listens on every interface, so it gets a network with only loopback.
# Without a second address there, getaddrinfo takes IPv4 for unconfigured.
export CI=true WARCMILL_TEST_SCHEDULERS=1 AWS_EC2_METADATA_DISABLED=true
unshare --net sh -c 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && exec "$@"' sh \
	"$tests" -test.v -test.run='Slurm|Kubernetes' "$@"
