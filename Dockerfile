ARG BUILD_IMAGE=golang:1.26
ARG RUNTIME_IMAGE=debian:bookworm-slim
# The image that sops' makers publish. Only its static program is taken.
ARG SOPS_IMAGE=ghcr.io/getsops/sops:v3.13.1-alpine

FROM ${SOPS_IMAGE} AS sops

# Go cross-compiles, so this stage never runs under emulation.
FROM --platform=$BUILDPLATFORM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=dev
# The same flags as in scripts/dist.sh.
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -buildvcs=false -ldflags "-s -w -X main.version=$VERSION" -o /out/ ./cmd/...

FROM ${RUNTIME_IMAGE}
# git and ssh fetch kustomize's remote bases. ssh refuses to run for a user without a passwd entry.
# tini reaps the git processes that a cancelled render leaves behind, which argocd-cmp-server does not.
# With provideGitCreds, Argo CD sets GIT_ASKPASS=argocd; the repo-server's pod supplies that binary.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 999 argocd \
    && useradd --system --uid 999 --gid 999 --home-dir /home/argocd --no-create-home argocd \
    && mkdir -p /home/argocd/cmp-server/plugins /home/argocd/cmp-server/config /home/argocd/cmp-server/name-only \
    && ln -s /app/config/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts \
    && ln -s /var/run/argocd/argocd-cmp-server /usr/local/bin/argocd
COPY --from=sops /usr/local/bin/sops /usr/local/bin/sops
COPY --from=build /out/cmp /usr/local/bin/argocd-cmp-ytt
COPY --from=build /out/cmp-discover /usr/local/bin/argocd-cmp-ytt-discover
COPY --chmod=644 plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
COPY --chmod=644 packaging/plugin-name-only.yaml /home/argocd/cmp-server/name-only/plugin.yaml
ENV HOME=/home/argocd
USER 999:999
WORKDIR /home/argocd
ENTRYPOINT ["/usr/bin/tini", "--"]
CMD ["/var/run/argocd/argocd-cmp-server"]
