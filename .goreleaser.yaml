# goreleaser release --snapshot --clean builds everything into dist/.
version: 2
project_name: warcmill

env:
  - CGO_ENABLED=0

before:
  hooks:
    - sh -ec 'go run -trimpath ./tools/notices ./cmd/warcmill >THIRD-PARTY-NOTICES.txt'
    - mkdir -p completions
    - sh -ec 'for shell in bash zsh fish powershell; do go run -trimpath ./cmd/warcmill completion $shell >completions/warcmill.$shell; done'
    - mv completions/warcmill.powershell completions/warcmill.ps1

builds:
  - main: ./cmd/warcmill
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    # "warcmill version" prints the module version, which Go takes from git.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s]
    # Arrow's Parquet package links these kernels, and inlining would add 5 MB to them.
    gcflags: ["github.com/apache/arrow-go/v18/arrow/compute/...=-l"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - CONTRIBUTING.md
      - LICENSE
      - README.md
      - THIRD-PARTY-NOTICES.txt
      - completions/*
      - docs/**/*
      - examples/sample.warc.gz
      - examples/exec/*
      - examples/fleet/*

nfpms:
  - formats: [deb]
    maintainer: The warcmill authors
    description: Batch toolkit for Common Crawl and other web archives
    license: Apache-2.0
    section: utils
    recommends: [ca-certificates]
    contents:
      - {src: completions/warcmill.bash, dst: /usr/share/bash-completion/completions/warcmill}
      - {src: completions/warcmill.zsh, dst: /usr/share/zsh/vendor-completions/_warcmill}
      - {src: completions/warcmill.fish, dst: /usr/share/fish/vendor_completions.d/warcmill.fish}
      - {src: LICENSE, dst: /usr/share/doc/warcmill/copyright}
      - {src: CONTRIBUTING.md, dst: /usr/share/doc/warcmill/CONTRIBUTING.md}
      - {src: README.md, dst: /usr/share/doc/warcmill/README.md}
      - {src: THIRD-PARTY-NOTICES.txt, dst: /usr/share/doc/warcmill/THIRD-PARTY-NOTICES.txt}
      - {src: docs, dst: /usr/share/doc/warcmill/docs, type: tree}
      - {src: examples/sample.warc.gz, dst: /usr/share/doc/warcmill/examples/sample.warc.gz}

checksum:
  name_template: checksums.txt

release:
  disable: true
