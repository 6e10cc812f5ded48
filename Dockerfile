# docker build -t warcmill .
# With jobs of your own: --build-arg PACKAGE=./examples/custom
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG PACKAGE=./cmd/warcmill
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /image/warcmill "$PACKAGE" \
    && go run ./tools/notices "$PACKAGE" >/image/THIRD-PARTY-NOTICES.txt \
    && cp LICENSE /image/ \
    && mkdir -m 1777 /image/tmp

# The exec job needs an interpreter, and so another base, such as python:3-slim.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /image/ /
USER 65532:65532
ENV HOME=/tmp
# No shell stands between the scheduler's SIGTERM and the worker.
ENTRYPOINT ["/warcmill"]
